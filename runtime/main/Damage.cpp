#include "runtime/main/Damage.h"

#include "runtime/abi/Seal.h"
#include "runtime/main/formats/Bytes.h"

namespace tfaot::runtime {

[[gnu::section(TFAOT_SEAL_SECTION)]] static const volatile Seal seal{};

static bool checkPart(const char *name, int64_t distance, size_t size, uint64_t sum, Error &error) {
  uintptr_t start = reinterpret_cast<uintptr_t>(&seal) + distance;
  // Otherwise the C++ compiler would fold the seal to its initial zeros.
  asm("" : "+r"(start));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie outside the seal.
  return crc32Of({reinterpret_cast<const char *>(start), size}) == sum ||
         error.fail("this file is damaged in its %s; copy or compile it again", name);
}

bool checkSeal(Error &error) {
  static constexpr const char *names[] = {"code", "constants", "manifest and GPU code", "weights",
                                          "relocations"};
  // An executable that was linked by hand has no seal.
  bool isSound = seal.crc32 == 0 || checkPart("checksums", 0, sizeof seal.parts, seal.crc32, error);
  for (size_t kind = 0; isSound && kind < Seal::KindCount; ++kind) {
    const volatile Seal::Part &part = seal.parts[kind];
    isSound = checkPart(names[kind], part.distance, part.bytes, part.crc32, error);
  }
  return isSound;
}

} // namespace tfaot::runtime
