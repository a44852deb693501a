find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(math-tests ${sources})
target_link_libraries(math-tests PRIVATE tfaot_targets GTest::gmock GTest::gtest_main)
tfaot_use_llvm(math-tests)
add_test(NAME math COMMAND math-tests)
