// The machine's three platforms and two devices, and the loader's way in.

#include "test/simulators/common/Violation.h"
#include "test/simulators/opencl/Haswell.h"
#include "test/simulators/opencl/Objects.h"

#include <array>
#include <optional>
#include <string_view>

namespace tfaot::simulator::opencl {
namespace {

struct Platform : Object<Platform, cl_platform_id> {
  const char *name = nullptr;
  std::string version;
  std::optional<Device> device;
};

struct Queue : Object<Queue, cl_command_queue> {};

constexpr const char *poclVersion = "OpenCL 1.2 pocl 0.13";

/// The one that works comes last.
std::array<Platform, 3> &platforms() {
  static std::array<Platform, 3> all = {{
      {{}, "Clover", "OpenCL 1.1 Mesa", std::nullopt},
      {{}, "Portable Computing Language", poclVersion, Device{{}, false}},
      {{}, playedDriver().platform, playedDriver().version, Device{{}, true}},
  }};
  return all;
}

cl_int getPlatformIds(cl_uint room, cl_platform_id *ids, cl_uint *count) {
  for (size_t index = 0; ids && index < std::min<size_t>(room, platforms().size()); ++index)
    ids[index] = platforms()[index].handle();
  if (count)
    *count = platforms().size();
  return CL_SUCCESS;
}

cl_int getPlatformInfo(cl_platform_id id, cl_platform_info query, size_t room, void *to,
                       size_t *size) {
  Answer answer{room, to, size};
  switch (query) {
  case CL_PLATFORM_NAME:
    return answer.text(Platform::of(id).name);
  case CL_PLATFORM_VERSION:
    return answer.text(Platform::of(id).version);
  case CL_PLATFORM_EXTENSIONS:
    return answer.text("cl_khr_icd");
  case CL_PLATFORM_ICD_SUFFIX_KHR:
    return answer.text("Played");
  default:
    return CL_INVALID_VALUE;
  }
}

cl_device_type typeOf(const Device &device) {
  return device.isGpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

/// Like Mesa, it leaves the count unwritten when it finds nothing.
cl_int getDeviceIds(cl_platform_id id, cl_device_type type, cl_uint, cl_device_id *ids,
                    cl_uint *count) {
  std::optional<Device> &device = Platform::of(id).device;
  if (!device || !(type & typeOf(*device)) || (device->isGpu && !playedDriver().listsDevice()))
    return CL_DEVICE_NOT_FOUND;
  if (ids)
    *ids = device->handle();
  if (count)
    *count = 1;
  return CL_SUCCESS;
}

const char *extensionsOf(const Device &device) {
  if (!device.isGpu)
    return "cl_khr_byte_addressable_store cl_khr_spir cl_khr_fp64";
  return playedDriver().claimsSpirV ? "cl_khr_byte_addressable_store cl_khr_spir cl_khr_il_program"
                                    : "cl_khr_byte_addressable_store cl_khr_spir";
}

/// The processor never runs anything, so it may as well share the GPU's limits.
cl_int answerLimit(cl_device_info query, Answer answer) {
  switch (query) {
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_ENDIAN_LITTLE:
    return answer.value<cl_bool>(CL_TRUE);
  case CL_DEVICE_SINGLE_FP_CONFIG:
    return answer.value<cl_device_fp_config>(CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST);
  case CL_DEVICE_MAX_COMPUTE_UNITS:
    return answer.value(haswell::computeUnits);
  case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    return answer.value(haswell::groupSize);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    return answer.value(std::array{haswell::groupSize, haswell::groupSize, haswell::groupSize});
  case CL_DEVICE_MAX_PARAMETER_SIZE:
    return answer.value(haswell::parameterBytes);
  case CL_DEVICE_MAX_CONSTANT_ARGS:
    return answer.value<cl_uint>(8);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
    return answer.value<cl_uint>(128 * 8);
  case CL_DEVICE_LOCAL_MEM_SIZE:
    return answer.value(haswell::localBytes);
  case CL_DEVICE_GLOBAL_MEM_SIZE:
    return answer.value(haswell::globalBytes);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    return answer.value(haswell::allocationBytes);
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int getDeviceInfo(cl_device_id id, cl_device_info query, size_t room, void *to, size_t *size) {
  const Device &device = Device::of(id);
  Answer answer{room, to, size};
  switch (query) {
  case CL_DEVICE_TYPE:
    return answer.value(typeOf(device));
  case CL_DEVICE_NAME:
    return answer.text(device.isGpu ? "Intel(R) HD Graphics Haswell GT2 Mobile"
                                    : "pthread-Haswell");
  case CL_DEVICE_VERSION:
  case CL_DRIVER_VERSION:
    return answer.text(device.isGpu ? playedDriver().version : poclVersion);
  case CL_DEVICE_EXTENSIONS:
    return answer.text(extensionsOf(device));
  case CL_DEVICE_SPIR_VERSIONS:
    return answer.text("1.2");
  case CL_DEVICE_IL_VERSION_KHR:
    return device.isGpu && playedDriver().claimsSpirV ? answer.text("SPIR-V_1.0")
                                                      : CL_INVALID_VALUE;
  case CL_DEVICE_ADDRESS_BITS:
    return answer.value<cl_uint>(device.isGpu ? haswell::addressBits : 64);
  default:
    return answerLimit(query, answer);
  }
}

void *findExtensionFunction(cl_platform_id id, const char *name) {
  if (Platform::of(id).version.starts_with("OpenCL 1.1"))
    violation("a call of OpenCL 1.2 on a platform of 1.1");
  bool isKnown = playedDriver().claimsSpirV && std::string_view(name) == "clCreateProgramWithILKHR";
  return isKnown ? reinterpret_cast<void *>(createProgramWithIl) : nullptr;
}

} // namespace

void addPlatformCalls(cl_icd_dispatch &table) {
  table.clGetPlatformInfo = getPlatformInfo;
  table.clGetDeviceIDs = getDeviceIds;
  table.clGetDeviceInfo = getDeviceInfo;
  table.clGetExtensionFunctionAddressForPlatform = findExtensionFunction;
  table.clCreateContext = [](auto, cl_uint, const cl_device_id *ids, auto, void *, cl_int *status) {
    return created((new Context{{}, Device::of(*ids).isGpu})->handle(), CL_SUCCESS, status);
  };
  table.clReleaseContext = destroy<Context>;
  table.clCreateCommandQueue = [](cl_context, cl_device_id, auto, cl_int *status) {
    return created((new Queue)->handle(), CL_SUCCESS, status);
  };
  table.clReleaseCommandQueue = destroy<Queue>;
}

} // namespace tfaot::simulator::opencl

[[gnu::visibility("default")]] void *clGetExtensionFunctionAddress(const char *name) {
  using namespace tfaot::simulator::opencl;
  if (std::string_view(name) == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void *>(getPlatformIds);
  if (std::string_view(name) == "clGetPlatformInfo")
    return reinterpret_cast<void *>(getPlatformInfo);
  return nullptr;
}
