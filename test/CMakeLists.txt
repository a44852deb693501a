find_package(GTest REQUIRED)
include_directories(${PROJECT_SOURCE_DIR})

# The GoogleTest sources in `folder`, as the program <folder>-tests and the test <folder>.
function(tfaot_library_tests folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}-tests ${sources})
  target_link_libraries(${folder}-tests PRIVATE ${library} tfaot_dialects GTest::gmock GTest::gtest_main)
  tfaot_use_llvm(${folder}-tests)
  tfaot_join(${folder}-tests ${sources})
  add_test(NAME ${folder} COMMAND ${folder}-tests)
endfunction()

tfaot_library_tests(expr tfaot_expr)
tfaot_library_tests(algorithms tfaot_algorithms)
tfaot_library_tests(import tfaot_tensorflow)
tfaot_library_tests(math tfaot_targets)
tfaot_library_tests(gpu tfaot_targets)

add_library(count-allocations MODULE e2e/CountAllocations.c)
target_compile_options(count-allocations PRIVATE -fno-sanitize=all)
target_link_options(count-allocations PRIVATE -fno-sanitize=all)

add_subdirectory(unit)
add_subdirectory(lit)
add_subdirectory(fuzz)
# Artifacts load the simulators, and have no sanitizer's runtime.
if(NOT TFAOT_SANITIZE)
  add_subdirectory(simulators)
endif()
