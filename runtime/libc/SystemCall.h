// This folder stands in for glibc in an executable that has none. It has only what
// os/linux/Imports.cmake lists, and only as the runtime uses it.

#pragma once

#include <errno.h>
#include <sys/syscall.h>

/// Takes a call's number and its six arguments. A thread that `clone` starts there calls the
/// function at the top of its stack, with that address.
extern "C" long tfaot_enter_kernel(const long words[7]);

namespace tfaot::libc {

/// Returns a failure as a negative error number.
template <typename... Arguments>
long quietCall(long number, Arguments... arguments) {
  // NOLINTNEXTLINE(modernize-avoid-c-style-cast): they are integers and pointers.
  const long words[7] = {number, (long)arguments...};
  return tfaot_enter_kernel(words);
}

inline bool isFailure(long result) { return result < 0 && result > -4096; }

/// There is one `errno` for all threads, so the runtime's workers must not use this.
template <typename... Arguments>
long call(long number, Arguments... arguments) {
  long result = quietCall(number, arguments...);
  if (!isFailure(result))
    return result;
  errno = static_cast<int>(-result);
  return -1;
}

} // namespace tfaot::libc
