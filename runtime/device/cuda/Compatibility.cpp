#include "runtime/device/cuda/Compatibility.h"

#include "runtime/device/gpu/Binaries.h"
#include "runtime/support/Scanner.h"

#include <cstring>

namespace tfaot::runtime::cuda {
namespace {

using manifest::BinaryFormat;
using manifest::GpuBinary;
using manifest::Manifest;

/// The CUDA release that brought a version of PTX. A version that is left out counts as the one
/// before it, and the driver has the last word.
struct PtxRelease {
  int64_t ptx;
  int32_t cuda;
};
constexpr PtxRelease ptxReleases[] = {{50, 8000},  {60, 9000},  {63, 10000}, {70, 11000},
                                      {71, 11010}, {74, 11040}, {78, 11080}, {86, 12070},
                                      {87, 12080}, {88, 12090}, {90, 13000}};

int64_t capabilityOf(const GpuBinary &binary) {
  Scanner name(binary.target()->c_str());
  name.take("sm_");
  return name.takeNumber().value_or(0);
}

/// The oldest CUDA whose driver reads `ptx`.
int32_t driverNeededBy(const GpuBinary &ptx) {
  const char *directive = strstr(reinterpret_cast<const char *>(ptx.code()->data()), ".version ");
  Scanner text(directive ? directive : "");
  text.takeField(' ');
  int64_t major = text.takeNumber().value_or(0);
  text.take(".");
  int64_t version = 10 * major + text.takeNumber().value_or(0);
  int32_t needed = 0;
  for (PtxRelease release : ptxReleases)
    if (release.ptx <= version)
      needed = release.cuda;
  return needed;
}

/// The binary of `format` for the newest target that is not newer than the card, among those that
/// `isAllowed`.
template <typename Predicate>
const GpuBinary *newest(const Manifest &manifest, BinaryFormat format, const DeviceInfo &device,
                        Predicate isAllowed) {
  const GpuBinary *best = nullptr;
  for (const GpuBinary *binary : *manifest.gpu_binaries())
    if (binary->format() == format && capabilityOf(*binary) <= device.capability &&
        isAllowed(*binary) && (!best || capabilityOf(*binary) > capabilityOf(*best)))
      best = binary;
  return best;
}

bool explainLackOfPtx(const Manifest &manifest, const DeviceInfo &device, Error &error) {
  const GpuBinary *ptx =
      newest(manifest, BinaryFormat::Ptx, device, [](const GpuBinary &) { return true; });
  if (ptx)
    return error.fail(TFAOT_ERROR_DEVICE,
                      "the driver is too old: it supports CUDA %s, and the code for %s needs %s; "
                      "update it, or compile again with an older sm target in --targets",
                      formatVersion(device.driverVersion).data(), ptx->target()->c_str(),
                      formatVersion(driverNeededBy(*ptx)).data());
  Text<16> chip;
  chip.assign("sm_%d", device.capability);
  return failForLackOfTarget(manifest, BinaryFormat::Ptx, chip.data(), error);
}

} // namespace

const GpuBinary *bestPtx(const Manifest &manifest, const DeviceInfo &device) {
  return newest(manifest, BinaryFormat::Ptx, device,
                [&](const GpuBinary &ptx) { return driverNeededBy(ptx) <= device.driverVersion; });
}

const GpuBinary *chooseBinary(const Manifest &manifest, const DeviceInfo &device, Error &error) {
  const GpuBinary *ptx = bestPtx(manifest, device);
  if (!ptx) {
    explainLackOfPtx(manifest, device, error);
    return nullptr;
  }
  // Machine code runs only within its generation. Every target has PTX, and a driver that is too
  // old for that is too old for the cubin made from it.
  const GpuBinary *cubin = newest(manifest, BinaryFormat::Cubin, device, [&](const auto &binary) {
    int64_t capability = capabilityOf(binary);
    return capability / 10 == device.capability / 10 && capability <= capabilityOf(*ptx);
  });
  return cubin ? cubin : ptx;
}

} // namespace tfaot::runtime::cuda
