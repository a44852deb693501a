// glibc has exported stat only since 2.33.

#pragma once

#include <fcntl.h>
#include <optional>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tfaot::runtime::os {

/// A relative `path` starts at the open `folder`.
inline std::optional<struct stat64> statusOf(const char *path, int folder = AT_FDCWD) {
#ifdef SYS_fstatat64
  constexpr long call = SYS_fstatat64;
#else
  constexpr long call = SYS_newfstatat;
#endif
  struct stat64 status{};
  if (syscall(call, folder, path, &status, 0) != 0)
    return std::nullopt;
  return status;
}

} // namespace tfaot::runtime::os
