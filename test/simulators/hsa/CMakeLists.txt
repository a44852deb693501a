file(GLOB sources CONFIGURE_DEPENDS api/*.cpp isa/*.cpp opcodes/*.cpp)
simulator_library(hsa_simulator hsa-runtime64 ${sources})
target_include_directories(hsa_simulator SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(hsa_simulator PRIVATE LLVM)
target_link_options(hsa_simulator PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)

add_subdirectory(tests)
