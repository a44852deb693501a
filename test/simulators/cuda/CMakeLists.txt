# tools/setup puts NVIDIA's header in the default build folder.
find_path(CUDA_HEADER_FOLDER cuda.h
  HINTS ${PROJECT_BINARY_DIR}/vendor ${PROJECT_SOURCE_DIR}/build/vendor NO_DEFAULT_PATH)
if(NOT CUDA_HEADER_FOLDER)
  message(WARNING "cuda.h is missing, so the CUDA simulator is not built; run tools/setup")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp ptx/*.cpp)
simulator_library(cuda_simulator cuda ${sources})
target_include_directories(cuda_simulator SYSTEM PUBLIC ${CUDA_HEADER_FOLDER})
