find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpu-tests ${sources})
target_link_libraries(gpu-tests PRIVATE tfaot_targets GTest::gmock GTest::gtest_main)
tfaot_use_llvm(gpu-tests)
add_test(NAME gpu COMMAND gpu-tests)
