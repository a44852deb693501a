find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(import-tests ${sources})
target_link_libraries(import-tests PRIVATE tfaot_import GTest::gmock GTest::gtest_main)
tfaot_use_llvm(import-tests)
add_test(NAME import COMMAND import-tests)
