#include "runtime/device/opencl/Choice.h"

#include "runtime/device/gpu/Binaries.h"

#include <cinttypes>
#include <cstring>
#include <string_view>

namespace tfaot::runtime::opencl {
namespace {

using manifest::BinaryFormat;
using manifest::GpuBinary;

/// What TFAOT_OPENCL_FORMAT may say. All but the last are the names of binaries' targets.
constexpr std::string_view forcibleFormats[] = {"spir32", "spir64", "spirv32", "spirv64", "source"};

bool isCandidate(const GpuBinary &binary, const DeviceInfo &device, const char *forced) {
  if (binary.format() == BinaryFormat::OpenClC)
    return !forced || strcmp(forced, "source") == 0;
  return forced ? strcmp(forced, binary.target()->c_str()) == 0
                : binary.address_bits() == device.addressBits;
}

/// Drivers crash on the wrong width, so not even a forced format may have it.
bool checkWidth(const GpuBinary &binary, const DeviceInfo &device, Error &error) {
  return binary.format() == BinaryFormat::OpenClC || binary.address_bits() == device.addressBits ||
         device.takesEitherWidth ||
         error.fail(TFAOT_ERROR_DEVICE,
                    "TFAOT_OPENCL_FORMAT asks for %s, but this device has addresses of %u bits",
                    binary.target()->c_str(), device.addressBits);
}

size_t countParameterBytes(const manifest::Kernel &kernel, const GpuBinary &binary,
                           const DeviceInfo &device) {
  size_t pointer = device.addressBits / 8;
  size_t offset = binary.index_bits() / 8;
  return kernel.tensors() * (pointer + offset) + kernel.scalars() * sizeof(int64_t) + pointer;
}

bool fits(const manifest::Plan &plan, const GpuBinary &binary, const DeviceInfo &device,
          Error &error) {
  if (binary.needs_float64() && !device.hasFloat64)
    return error.fail(TFAOT_ERROR_DEVICE, "the model computes in float64, which this device lacks");
  if (binary.local_bytes() > device.localBytes)
    return error.fail(TFAOT_ERROR_DEVICE,
                      "the kernels need %u bytes of local memory, but this device has %" PRIu64,
                      binary.local_bytes(), device.localBytes);
  for (const manifest::KernelLaunch *launch : *binary.launches())
    if (launch->group_size() > device.maxGroupSize)
      return error.fail(TFAOT_ERROR_DEVICE,
                        "the kernels need groups of %u work-items, but this device allows %zu",
                        launch->group_size(), device.maxGroupSize);
  for (const manifest::Kernel *kernel : *plan.kernels())
    if (size_t bytes = countParameterBytes(*kernel, binary, device);
        bytes > device.maxParameterBytes)
      return error.fail(TFAOT_ERROR_DEVICE,
                        "the kernel %s takes %zu bytes of arguments, but this device allows %zu",
                        kernel->name()->c_str(), bytes, device.maxParameterBytes);
  return true;
}

bool failForLackOfBinary(const DeviceInfo &device, const char *forced, Error &error) {
  constexpr const char *advice = "compile it again with opencl in --targets";
  if (!forced)
    return error.fail(TFAOT_ERROR_DEVICE, "this artifact has no code for addresses of %u bits; %s",
                      device.addressBits, advice);
  if (std::ranges::count(forcibleFormats, forced) > 0)
    return error.fail(TFAOT_ERROR_DEVICE,
                      "TFAOT_OPENCL_FORMAT asks for %s, which this artifact lacks; %s", forced,
                      advice);
  return error.fail(TFAOT_ERROR_DEVICE,
                    "unknown format '%s' in TFAOT_OPENCL_FORMAT; expected spir32, spir64, spirv32, "
                    "spirv64 or source",
                    forced);
}

} // namespace

void Reasons::set(BinaryFormat format, const Error &reason) {
  byFormat[static_cast<size_t>(format)].assign("%s", reason.data());
}

bool Reasons::report(Error &error) const {
  error.reset(TFAOT_ERROR_DEVICE);
  for (const auto &reason : byFormat) {
    auto isSame = [&](const auto &other) { return strcmp(other.data(), reason.data()) == 0; };
    if (!reason.empty() && std::none_of(byFormat.data(), &reason, isSame))
      error.append("%s%s", error.empty() ? "" : "; ", reason.data());
  }
  return false;
}

bool rankBinaries(const manifest::Manifest &manifest, const DeviceInfo &device,
                  Array<const GpuBinary *> &binaries, Reasons &reasons, Error &error) {
  if (device.problem)
    return error.fail(TFAOT_ERROR_DEVICE, "%s", device.problem);
  os::Path setting = os::environmentVariable("TFAOT_OPENCL_FORMAT");
  const char *forced = setting.empty() ? nullptr : setting.data();
  bool hasCandidate = false;
  for (BinaryFormat format : formatsFor(device))
    for (const GpuBinary *binary : *manifest.gpu_binaries()) {
      if (binary->format() != format || !isCandidate(*binary, device, forced))
        continue;
      hasCandidate = true;
      if (!fits(planOf(manifest, *binary), *binary, device, error) ||
          !checkFormat(format, device, error) || !checkWidth(*binary, device, error))
        reasons.set(format, error);
      else if (!binaries.push(binary))
        return error.outOfMemory();
    }
  if (!hasCandidate)
    return failForLackOfBinary(device, forced, error);
  return !binaries.empty() || reasons.report(error);
}

const GpuBinary *chooseBinary(const manifest::Manifest &manifest, const DeviceInfo &device,
                              Error &error) {
  Array<const GpuBinary *> binaries;
  Reasons reasons;
  return rankBinaries(manifest, device, binaries, reasons, error) ? binaries[0] : nullptr;
}

} // namespace tfaot::runtime::opencl
