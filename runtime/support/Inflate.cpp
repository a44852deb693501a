#include "runtime/support/Inflate.h"

#include <algorithm>
#include <climits>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_ZLIB
#define STBI_SUPPORT_ZLIB
#define STBI_NO_LINEAR
#define STBI_NO_SIMD
#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#define STBI_NO_FAILURE_STRINGS
#define STBI_ASSERT(condition)
// It decodes into the caller's memory.
#define STBI_MALLOC(bytes) nullptr
#define STBI_REALLOC(memory, bytes) nullptr
#define STBI_FREE(memory)
#include <stb/stb_image.h>

bool tfaot::runtime::inflateInto(std::span<char> to, std::string_view stream) {
  if (to.size() > INT_MAX)
    return false;
  int size = static_cast<int>(to.size());
  int available = static_cast<int>(std::min<size_t>(stream.size(), INT_MAX));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): its size follows.
  return stbi_zlib_decode_noheader_buffer(to.data(), size, stream.data(), available) == size;
}
