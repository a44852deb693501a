#include "runtime/device/gpu/Binaries.h"

#include "runtime/support/Inflate.h"

namespace tfaot::runtime {

using manifest::BinaryFormat;

static const char *nameFormat(BinaryFormat format) {
  switch (format) {
  case BinaryFormat::OpenClC:
    return "source";
  case BinaryFormat::Ptx:
    return "PTX";
  case BinaryFormat::Cubin:
    return "cubin";
  case BinaryFormat::Hsaco:
    return "code object";
  case BinaryFormat::Spir:
    return "bitcode";
  case BinaryFormat::SpirV:
    return "module";
  case BinaryFormat::Shaders:
    return "shaders";
  }
  return "binary";
}

const manifest::Plan &planOf(const manifest::Manifest &manifest,
                             const manifest::GpuBinary &binary) {
  return binary.plan() == 0 ? *manifest.gpu_plan()
                            : *manifest.more_gpu_plans()->Get(binary.plan() - 1);
}

bool unpackCode(const manifest::GpuBinary &binary, Array<uint8_t> &code, Error &error) {
  constexpr size_t zlibHeaderBytes = 2;
  std::string_view stored(reinterpret_cast<const char *>(binary.code()->data()),
                          binary.code()->size());
  if (!code.resize(binary.inflated_bytes() ? binary.inflated_bytes() : stored.size()))
    return error.outOfMemory();
  if (binary.inflated_bytes() == 0) {
    std::ranges::copy(stored, code.data());
    return true;
  }
  stored.remove_prefix(zlibHeaderBytes);
  return inflateInto({reinterpret_cast<char *>(code.data()), code.size()}, stored) ||
         error.fail(TFAOT_ERROR_DEVICE, "its code is damaged; copy or compile the artifact again");
}

Text<64> nameBinary(const manifest::GpuBinary &binary) {
  Text<64> name;
  name.append("%s %s", binary.target()->c_str(), nameFormat(binary.format()));
  if (binary.variant()->size() > 0)
    name.append(" (%s)", binary.variant()->c_str());
  return name;
}

bool failForLackOfTarget(const manifest::Manifest &manifest, BinaryFormat format, const char *chip,
                         Error &error) {
  Text<256> targets;
  for (const manifest::GpuBinary *binary : *manifest.gpu_binaries())
    if (binary->format() == format)
      targets.append("%s%s", targets.empty() ? "" : ", ", binary->target()->c_str());
  return error.fail(TFAOT_ERROR_DEVICE,
                    "this artifact has code for %s, which this card cannot run; compile it again "
                    "with %s in --targets",
                    targets.data(), chip);
}

} // namespace tfaot::runtime
