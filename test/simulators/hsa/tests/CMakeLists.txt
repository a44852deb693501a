set(shared ${PROJECT_SOURCE_DIR}/test/simulators/kernels)
foreach(chip gfx803 gfx1030)
  set(flags --target=amdgcn-amd-amdhsa -mcpu=${chip} -mcode-object-version=4)
  simulator_kernels(Agreeing.${chip}.hsaco ${shared}/Agreeing.c ${flags}
    -Xclang -fdenormal-fp-math-f32=ieee)
  simulator_kernels(Broken.${chip}.hsaco ${shared}/Broken.c ${flags})
  simulator_kernels(Counted.${chip}.hsaco ${shared}/Counted.c ${flags})
  simulator_kernels(Assembly.${chip}.hsaco ${CMAKE_CURRENT_SOURCE_DIR}/Assembly.c ${flags}
    -fdenormal-fp-math=preserve-sign)
  list(APPEND objects Agreeing.${chip}.hsaco Broken.${chip}.hsaco Counted.${chip}.hsaco
    Assembly.${chip}.hsaco)
endforeach()

add_executable(hsa-simulator-tests ApiTest.cpp Client.cpp CountsTest.cpp KernelTest.cpp ${objects})
target_compile_definitions(hsa-simulator-tests PRIVATE CODE_OBJECTS="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(hsa-simulator-tests PRIVATE hsa_simulator simulator_host_kernels GTest::gtest_main)
add_test(NAME hsa-simulator COMMAND hsa-simulator-tests)
