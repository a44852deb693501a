// Windows's text is UTF-16, and the runtime's is UTF-8.

#pragma once

#include "runtime/os/Files.h"

#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#include <windows.h>

namespace tfaot::runtime::os {

struct WideText {
  static constexpr DWORD capacity = 4096;

  /// Text that is too long becomes empty, which names no file.
  explicit WideText(const char *text = "") {
    if (!MultiByteToWideChar(CP_UTF8, 0, text, -1, characters, capacity))
      characters[0] = 0;
  }

  /// Calls a function that fills a buffer, and returns its length or else what it would need.
  template <typename Fill>
  bool fillBy(Fill fill) {
    DWORD length = fill(characters, capacity);
    if (length > 0 && length < capacity)
      return true;
    characters[0] = 0;
    return false;
  }

  Path narrow() const {
    char bytes[3 * capacity] = "";
    WideCharToMultiByte(CP_UTF8, 0, characters, -1, bytes, sizeof(bytes), nullptr, nullptr);
    Path text;
    text.assign("%s", bytes);
    return text;
  }

  wchar_t characters[capacity];
};

} // namespace tfaot::runtime::os
