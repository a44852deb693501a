// A layer for the OpenCL loader that makes a driver for SPIR pass for one that takes 32-bit SPIR-V,
// which no packaged driver does. Khronos's translator turns the one into the other.

#include <CL/cl_ext.h>
#include <CL/cl_layer.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <unistd.h>

static const cl_icd_dispatch *driver;

static cl_int answer(const void *value, size_t bytes, size_t room, void *to, size_t *needed) {
  if (needed)
    *needed = bytes;
  if (to && room < bytes)
    return CL_INVALID_VALUE;
  if (to)
    std::memcpy(to, value, bytes);
  return CL_SUCCESS;
}

static cl_int getDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *to,
                            size_t *needed) {
  constexpr cl_uint kAddressBits = 32;
  constexpr char kExtensions[] = "cl_khr_il_program cl_khr_fp64";
  constexpr char kVersion[] = "SPIR-V_1.0";
  switch (query) {
  case CL_DEVICE_ADDRESS_BITS:
    return answer(&kAddressBits, sizeof(kAddressBits), room, to, needed);
  case CL_DEVICE_EXTENSIONS:
    return answer(kExtensions, sizeof(kExtensions), room, to, needed);
  case CL_DEVICE_IL_VERSION_KHR:
    return answer(kVersion, sizeof(kVersion), room, to, needed);
  default:
    return driver->clGetDeviceInfo(device, query, room, to, needed);
  }
}

/// Empty if the translator fails.
static std::string translate(const void *module, size_t bytes) {
  std::string stem =
      std::filesystem::temp_directory_path() / ("tfaot-translator-" + std::to_string(getpid()));
  std::ofstream(stem + ".spv", std::ios::binary)
      .write(static_cast<const char *>(module), static_cast<std::streamsize>(bytes));
  std::string command =
      "llvm-spirv-15 -r --spirv-target-env=CL1.2 '" + stem + ".spv' -o '" + stem + ".bc'";
  std::string bitcode;
  if (std::system(command.c_str()) == 0) { // NOLINT(bugprone-command-processor)
    std::ifstream file(stem + ".bc", std::ios::binary);
    bitcode.assign(std::istreambuf_iterator<char>(file), {});
  }
  std::filesystem::remove(stem + ".spv");
  std::filesystem::remove(stem + ".bc");
  return bitcode;
}

static cl_program createProgramWithIl(cl_context context, const void *module, size_t bytes,
                                      cl_int *status) {
  cl_device_id device = nullptr;
  driver->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id),
                           static_cast<void *>(&device), nullptr);
  std::string bitcode = translate(module, bytes);
  size_t size = bitcode.size();
  const auto *data = reinterpret_cast<const unsigned char *>(bitcode.data());
  return driver->clCreateProgramWithBinary(context, 1, &device, &size, &data, nullptr, status);
}

static void *findExtension(cl_platform_id platform, const char *name) {
  if (std::strcmp(name, "clCreateProgramWithILKHR") == 0)
    return reinterpret_cast<void *>(createProgramWithIl);
  return driver->clGetExtensionFunctionAddressForPlatform(platform, name);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info query, size_t room, void *to,
                                                     size_t *needed) {
  constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  return query == CL_LAYER_API_VERSION ? answer(&kVersion, sizeof(kVersion), room, to, needed)
                                       : CL_INVALID_VALUE;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *below,
                                                  cl_uint *ownCount, const cl_icd_dispatch **own) {
  // The loader fills in what is left null.
  static cl_icd_dispatch table;
  table.clGetDeviceInfo = getDeviceInfo;
  table.clGetExtensionFunctionAddressForPlatform = findExtension;
  driver = below;
  *ownCount = sizeof(table) / sizeof(void *);
  *own = &table;
  return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
