#include "runtime/device/gpu/Binaries.h"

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
  }
  return "binary";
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
