#include "runtime/device/cuda/Compatibility.h"
#include "runtime/device/gpu/Binaries.h"

#include <gmock/gmock.h>

namespace tfaot::runtime::cuda {
namespace {

using manifest::BinaryFormat;

void addBinary(manifest::ManifestT &manifest, const char *target, BinaryFormat format,
               const std::string &code) {
  auto &binary = manifest.gpu_binaries.emplace_back(std::make_unique<manifest::GpuBinaryT>());
  binary->target = target;
  binary->format = format;
  binary->code.assign(code.c_str(), code.c_str() + code.size() + 1);
}

/// Returns the binary's name, or the error.
std::string choose(int32_t capability, int32_t driverVersion) {
  manifest::ManifestT manifest;
  for (auto [target, version] : {std::pair("sm_86", "7.1"), {"sm_70", "6.0"}, {"sm_80", "7.0"}}) {
    addBinary(manifest, target, BinaryFormat::Cubin, "");
    addBinary(manifest, target, BinaryFormat::Ptx, std::string("//\n.version ") + version + "\n");
  }
  flatbuffers::FlatBufferBuilder builder;
  builder.Finish(manifest::Manifest::Pack(builder, &manifest));
  Error error;
  const manifest::GpuBinary *binary =
      chooseBinary(*manifest::GetManifest(builder.GetBufferPointer()),
                   {.capability = capability, .driverVersion = driverVersion}, error);
  return binary ? nameBinary(*binary).data() : error.data();
}

TEST(CudaCompatibility, TakesTheNewestBinaryThatTheCardAndItsDriverCanLoad) {
  const std::tuple<int32_t, int32_t, const char *> cases[] = {
      {86, 11040, "sm_86 cubin"},
      {80, 12000, "sm_80 cubin"},
      {89, 12000, "sm_86 cubin"},
      {75, 12000, "sm_70 cubin"},
      {90, 12000, "sm_86 PTX"},
      {120, 13000, "sm_86 PTX"},
      {86, 11000, "sm_80 cubin"},
      {86, 10020, "sm_70 PTX"},
      {61, 12000, "with sm_61 in --targets"},
      {70, 8000, "it supports CUDA 8.0, and the code for sm_70 needs 9.0"},
  };
  for (auto [capability, driverVersion, expected] : cases)
    EXPECT_THAT(choose(capability, driverVersion), testing::HasSubstr(expected));
}

} // namespace
} // namespace tfaot::runtime::cuda
