// Has the first Vulkan device compile shaders that `tfaot extract` wrote, and prints what the
// driver says of each. RADV does so for a card that is not there, if RADV_FORCE_FAMILY names it.
//
//   shader-statistics vulkan.contract_0.spv...
//
// Each file gets a line "shader KERNEL", a line "statistic VALUE NAME" for each, and its assembly.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <span>
#include <string>
#include <vector>
#include <vulkan/vulkan_core.h>

namespace {

constexpr uint32_t kMaxBindings = 64;
constexpr uint32_t kPushedBytes = 128;

void check(VkResult result, const char *action) {
  if (result == VK_SUCCESS)
    return;
  std::fprintf(stderr, "error: Vulkan could not %s (status %d)\n", action, result);
  std::exit(EXIT_FAILURE);
}

VkDevice openDevice() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo about{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  check(vkCreateInstance(&about, nullptr, &instance), "start");
  uint32_t count = 1;
  VkPhysicalDevice card = nullptr;
  vkEnumeratePhysicalDevices(instance, &count, &card);
  check(card ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED, "find a device");

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      .pipelineExecutableInfo = VK_TRUE};
  const VkPhysicalDeviceFeatures features{.shaderFloat64 = VK_TRUE};
  const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
  const VkDeviceCreateInfo description{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .pNext = &feature,
                                       .queueCreateInfoCount = 1,
                                       .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = 1,
                                       .ppEnabledExtensionNames = &extension,
                                       .pEnabledFeatures = &features};
  VkDevice device = nullptr;
  check(vkCreateDevice(card, &description, nullptr, &device), "open the device");
  return device;
}

VkPipelineLayout createLayout(VkDevice device) {
  std::vector<VkDescriptorSetLayoutBinding> buffers(kMaxBindings);
  for (uint32_t binding = 0; binding < kMaxBindings; ++binding)
    buffers[binding] = {binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo bindings{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = kMaxBindings,
      .pBindings = buffers.data()};
  VkDescriptorSetLayout set = nullptr;
  check(vkCreateDescriptorSetLayout(device, &bindings, nullptr, &set), "create a layout");
  const VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0, kPushedBytes};
  const VkPipelineLayoutCreateInfo description{.sType =
                                                   VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1,
                                               .pSetLayouts = &set,
                                               .pushConstantRangeCount = 1,
                                               .pPushConstantRanges = &pushed};
  VkPipelineLayout layout = nullptr;
  check(vkCreatePipelineLayout(device, &description, nullptr, &layout), "create a layout");
  return layout;
}

VkPipeline compile(VkDevice device, VkPipelineLayout layout, const std::filesystem::path &file,
                   const std::string &kernel) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> code(std::istreambuf_iterator<char>(stream), {});
  const VkShaderModuleCreateInfo source{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size(),
                                        .pCode = reinterpret_cast<const uint32_t *>(code.data())};
  VkComputePipelineCreateInfo description{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
               VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = kernel.c_str()},
      .layout = layout};
  check(vkCreateShaderModule(device, &source, nullptr, &description.stage.module), "read a shader");
  VkPipeline pipeline = nullptr;
  check(vkCreateComputePipelines(device, nullptr, 1, &description, nullptr, &pipeline), "compile");
  return pipeline;
}

void report(VkDevice device, VkPipeline pipeline) {
  auto getStatistics = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
      vkGetDeviceProcAddr(device, "vkGetPipelineExecutableStatisticsKHR"));
  auto getForms = reinterpret_cast<PFN_vkGetPipelineExecutableInternalRepresentationsKHR>(
      vkGetDeviceProcAddr(device, "vkGetPipelineExecutableInternalRepresentationsKHR"));
  const VkPipelineExecutableInfoKHR shader{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                           .pipeline = pipeline};
  uint32_t count = 0;
  check(getStatistics(device, &shader, &count, nullptr), "give statistics");
  std::vector<VkPipelineExecutableStatisticKHR> statistics(
      count, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  check(getStatistics(device, &shader, &count, statistics.data()), "give statistics");
  for (const VkPipelineExecutableStatisticKHR &statistic : statistics)
    std::printf("statistic %s %s\n", std::to_string(statistic.value.u64).c_str(), statistic.name);

  check(getForms(device, &shader, &count, nullptr), "give the assembly");
  std::vector<VkPipelineExecutableInternalRepresentationKHR> forms(
      count, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR});
  check(getForms(device, &shader, &count, forms.data()), "give the assembly");
  std::string assembly(forms.back().dataSize, '\0');
  forms.back().pData = assembly.data();
  check(getForms(device, &shader, &count, forms.data()), "give the assembly");
  std::puts(assembly.c_str());
}

} // namespace

int main(int argc, char **argv) try {
  VkDevice device = openDevice();
  VkPipelineLayout layout = createLayout(device);
  for (std::filesystem::path file : std::span(argv + 1, argv + argc)) {
    std::string kernel = file.stem().extension().string().substr(1);
    std::printf("shader %s\n", kernel.c_str());
    report(device, compile(device, layout, file, kernel));
  }
} catch (const std::exception &problem) {
  std::fprintf(stderr, "error: %s\n", problem.what());
  return EXIT_FAILURE;
}
