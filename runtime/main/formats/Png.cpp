#include "runtime/main/formats/Png.h"

#include "runtime/main/formats/Bytes.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

/// stb_image_write overruns a buffer when an allocation fails, so it takes its memory from an arena
/// that is large enough for the worst case.
class EncoderArena {
public:
  /// The stream may be 9/8 of the filtered rows, and its buffers, which double, total four times
  /// that. The rows, one more row and the file make it under 8. The hash table takes under 8 MiB.
  bool reserve(size_t filteredBytes) {
    used = 0;
    return filteredBytes < PTRDIFF_MAX / 9 && memory.resize(8 * filteredBytes + (8 << 20));
  }

  void *reallocate(const void *old, size_t oldBytes, size_t bytes) {
    char *block = memory.data() + used;
    used += (bytes + sizeof(void *) - 1) & -sizeof(void *);
    if (used > memory.size())
      __builtin_trap();
    std::copy_n(static_cast<const char *>(old), oldBytes, block);
    return block;
  }

private:
  Array<char> memory;
  size_t used = 0;
};

/// The encoder's allocation hooks take no context.
constinit EncoderArena *encoderArena = nullptr;

uint32_t chunkChecksum(const void *chunk, size_t bytes) {
  return crc32Of({static_cast<const char *>(chunk), bytes});
}

} // namespace
} // namespace tfaot::runtime

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#define STBIW_ASSERT(condition)
#define STBIW_CRC32 tfaot::runtime::chunkChecksum
#define STBIW_MALLOC(bytes) tfaot::runtime::encoderArena->reallocate(nullptr, 0, bytes)
#define STBIW_REALLOC_SIZED tfaot::runtime::encoderArena->reallocate
#define STBIW_FREE(block) static_cast<void>(block)
#include <stb/stb_image_write.h>

namespace tfaot::runtime {

/// The encoder knows only 8-bit samples, so 16-bit ones go in as a picture of twice the width. The
/// Up filter gives the same stream for both, and only the header chunk must be replaced.
static void putWithTrueHeader(Printer &file, const Raster &raster, std::string_view encoded) {
  ByteReader reader(encoded);
  file.put(reader.take(12)); // The signature, and the chunk's length.
  size_t chunkStart = file.getText().size();
  file.put(reader.take(4)); // IHDR
  reader.take(9);
  putBig(file, raster.width, 4);
  putBig(file, raster.height, 4);
  putBig(file, 8 * raster.sampleBytes, 1);
  file.put(reader.take(4)); // The colour type, compression, filtering and interlacing.
  reader.take(4);
  putBig(file, crc32Of(ByteReader(file.getText(), chunkStart).rest()), 4);
  file.put(reader.rest());
}

bool writePng(Printer &file, const Raster &raster, std::string_view samples, Error &error) {
  // The encoder counts bytes in an int, and a chunk must stay under 2 GiB even if nothing shrinks.
  constexpr size_t maxBytes = 1 << 29;
  if (samples.size() > maxBytes)
    return error.fail("the picture is too large for PNG");
  EncoderArena arena;
  if (!arena.reserve(samples.size() + raster.height))
    return error.outOfMemory();

  constexpr int upFilter = 2;
  stbi_write_force_png_filter = upFilter;
  encoderArena = &arena;
  int bytes = 0;
  const unsigned char *encoded = stbi_write_png_to_mem(
      reinterpret_cast<const unsigned char *>(samples.data()), 0,
      static_cast<int>(raster.width * raster.sampleBytes), static_cast<int>(raster.height),
      static_cast<int>(raster.channels), &bytes);
  encoderArena = nullptr;
  putWithTrueHeader(file, raster,
                    {reinterpret_cast<const char *>(encoded), static_cast<size_t>(bytes)});
  return file.isComplete(error);
}

} // namespace tfaot::runtime
