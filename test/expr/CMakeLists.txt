find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(expr-tests ${sources})
target_link_libraries(expr-tests PRIVATE tfaot_dialects GTest::gmock GTest::gtest_main)
tfaot_use_llvm(expr-tests)
add_test(NAME expr COMMAND expr-tests)
