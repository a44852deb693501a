find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

# The interpreters' speed bounds the conformance suite's. Each operation must round on its own.
# Vectors are passed only to functions that are inlined, so their ABI does not matter.
add_library(simulator_options INTERFACE)
target_include_directories(simulator_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(simulator_options INTERFACE
  -O2 -fPIC -fvisibility=hidden -ffp-contract=off -fno-math-errno -fno-strict-aliasing -Wno-psabi)
target_link_libraries(simulator_options INTERFACE Threads::Threads)

# They run where they are built, so they may use its vectors and its fused multiply-add.
include(CheckCXXSourceRuns)
check_cxx_source_runs(
  [[int main() { return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")); }]]
  HOST_HAS_AVX2)
if(HOST_HAS_AVX2)
  target_compile_options(simulator_options INTERFACE
    "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:IS_BASELINE>>>:-mavx2;-mfma>")
endif()

file(GLOB sources CONFIGURE_DEPENDS common/*.cpp)
add_library(simulator_common STATIC ${sources})
target_link_libraries(simulator_common PUBLIC simulator_options)
set_target_properties(simulator_common PROPERTIES IS_BASELINE ON)

add_executable(common-simulator-tests common/tests/GroupsTest.cpp)
target_link_libraries(common-simulator-tests PRIVATE simulator_common GTest::gtest_main)
add_test(NAME common-simulator COMMAND common-simulator-tests)

add_library(simulator_host_kernels STATIC kernels/Agreeing.c kernels/Counts.cpp kernels/Host.cpp)
target_link_libraries(simulator_host_kernels PRIVATE simulator_options GTest::gtest)
target_include_directories(simulator_host_kernels PUBLIC ${PROJECT_SOURCE_DIR})

# simulator_library(target name sources...): the stand-in build/simulators/lib<name>.so.1.
function(simulator_library target name)
  add_library(${target} SHARED ${ARGN})
  target_link_libraries(${target} PRIVATE simulator_common)
  tfaot_join(${target} ${ARGN})
  # Its fault handler must outlive a dlclose.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-z,defs)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/simulators)
endfunction()

# simulator_kernels(output source flags...): compiles a C file of kernels for a GPU.
function(simulator_kernels output source)
  set(kernels ${PROJECT_SOURCE_DIR}/test/simulators/kernels)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_C_COMPILER} -O2 -ffreestanding -nogpulib -ffp-contract=off -fno-math-errno
            -fno-strict-aliasing -I ${PROJECT_SOURCE_DIR} ${ARGN} ${source} -o ${output}
    DEPENDS ${source} ${kernels}/Kernel.h ${kernels}/Shape.h)
endfunction()

add_subdirectory(cuda)
add_subdirectory(hsa)
add_subdirectory(opencl)
add_subdirectory(translator)
add_subdirectory(vulkan)
