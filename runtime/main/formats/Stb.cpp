#include "runtime/main/formats/Stb.h"

#include "runtime/main/formats/ImageCheck.h"
#include "runtime/support/Inflate.h"

#include <climits>
#include <cstring>

/// A damaged file can make the decoder read what it never wrote, so this copies `old` or clears.
static void *reallocateForStb(void *old, size_t oldBytes, size_t bytes) {
  void *memory = tfaot::runtime::os::allocate(bytes);
  if (!memory)
    return nullptr;
  memset(memory, 0, bytes);
  if (old)
    memcpy(memory, old, std::min(oldBytes, bytes));
  tfaot::runtime::os::release(old);
  return memory;
}

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_LINEAR
// Every x86 that an artifact runs on has SSE2, which the decoder uses by itself.
#ifdef __aarch64__
#define STBI_NEON
#endif
#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#define STBI_ASSERT(condition)
#define STBI_MALLOC(bytes) reallocateForStb(nullptr, 0, bytes)
#define STBI_REALLOC_SIZED reallocateForStb
#define STBI_FREE tfaot::runtime::os::release
#include <stb/stb_image.h>

namespace tfaot::runtime {

bool decodeImage(std::string_view bytes, DecodedImage &image, Error &error) {
  // The decoder counts the bytes of the samples in an int.
  constexpr uint64_t maxPixels = 1 << 27;
  if (bytes.size() > INT_MAX)
    return error.fail("it is too large to decode");
  const auto *start = reinterpret_cast<const stbi_uc *>(bytes.data());
  int size = static_cast<int>(bytes.size());
  if (!stbi_info_from_memory(start, size, &image.width, &image.height, &image.channels))
    return error.fail("its header is damaged, or of a rare kind; save the picture again");
  uint64_t pixels = static_cast<uint64_t>(image.width) * image.height;
  if (pixels > std::min(maxPixels, maxDeflation * CHAR_BIT * size))
    return error.fail("it claims %dx%d pixels, which are too many", image.width, image.height);
  image.has16Bits = stbi_is_16_bit_from_memory(start, size);
  // The decoder converts a JPEG's colours with vectors only if it adds an alpha channel.
  int wanted = image.channels == 3 && bytes.starts_with(jpegMagic) ? 4 : 0;
  auto load = [&](auto decode) {
    int inFile = 0;
    image.samples.reset(decode(start, size, &image.width, &image.height, &inFile, wanted));
    image.channels = wanted ? wanted : inFile;
  };
  image.has16Bits ? load(stbi_load_16_from_memory) : load(stbi_load_from_memory);
  return image.samples || error.fail("the picture cannot be decoded (%s)",
                                     stbi_failure_reason() ? stbi_failure_reason() : "damaged");
}

} // namespace tfaot::runtime
