# tools/setup puts NVIDIA's header in the default build folder.
find_path(CUDA_HEADER_FOLDER cuda.h
  HINTS ${PROJECT_BINARY_DIR}/vendor ${PROJECT_SOURCE_DIR}/build/vendor NO_DEFAULT_PATH)
if(NOT CUDA_HEADER_FOLDER)
  message(WARNING "cuda.h is missing, so the CUDA simulator is not built; run tools/setup")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp ptx/*.cpp)
# It defines names that cuda.h makes macros of, so it cannot be joined to the others.
list(FILTER sources EXCLUDE REGEX /Legacy.cpp$)
foreach(target cuda_simulator cuda_simulator_fast)
  simulator_library(${target} cuda ${sources})
  target_sources(${target} PRIVATE driver/Legacy.cpp)
  target_include_directories(${target} SYSTEM PUBLIC ${CUDA_HEADER_FOLDER})
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/driver/Exports.map)
endforeach()
# One runs on an emulated old processor. The loader takes the other wherever it can.
set_target_properties(cuda_simulator PROPERTIES IS_BASELINE ON)
set_target_properties(cuda_simulator_fast PROPERTIES EXPORT_COMPILE_COMMANDS OFF
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/simulators/glibc-hwcaps/x86-64-v3)
add_dependencies(cuda_simulator cuda_simulator_fast)
if(TFAOT_JOIN_SOURCES)
  set_target_properties(cuda_simulator_fast_apart PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()

set(compiled "")
foreach(source ../kernels/Agreeing.c ../kernels/Broken.c ../kernels/Counted.c tests/Calls.c)
  cmake_path(GET source STEM stem)
  foreach(target sm_30 sm_50 sm_86 sm_120)
    simulator_kernels(${stem}-${target}.ptx ${CMAKE_CURRENT_SOURCE_DIR}/${source}
      -S --target=nvptx64-nvidia-cuda -march=${target} --cuda-feature=+ptx87)
    list(APPEND compiled ${stem}-${target}.ptx)
  endforeach()
endforeach()

file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
add_executable(cuda-simulator-tests ${tests} tests/Calls.c ${compiled})
target_link_libraries(cuda-simulator-tests PRIVATE
  cuda_simulator simulator_host_kernels GTest::gmock GTest::gtest_main)
target_compile_options(cuda-simulator-tests PRIVATE -O0)
target_compile_definitions(cuda-simulator-tests PRIVATE PTX_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME cuda-simulator COMMAND cuda-simulator-tests)
