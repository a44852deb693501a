simulator_library(vulkan_disguise vulkan-disguise Disguise.cpp)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/simulators/vulkan-disguise.json CONTENT [[{
  "file_format_version": "1.0.0",
  "ICD": {"library_path": "./libvulkan-disguise.so.1", "api_version": "1.1.0"}
}
]])

find_library(TFAOT_VULKAN_LOADER vulkan REQUIRED)
add_executable(shader-statistics Statistics.cpp)
target_link_libraries(shader-statistics PRIVATE ${TFAOT_VULKAN_LOADER})
set_target_properties(shader-statistics PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/simulators)
