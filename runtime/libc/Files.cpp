#include "runtime/libc/SystemCall.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

using tfaot::libc::call;

int open(const char *path, int flags, ...) {
  va_list list;
  va_start(list, flags);
  int mode = flags & O_CREAT ? va_arg(list, int) : 0;
  va_end(list);
  return call(SYS_openat, AT_FDCWD, path, flags, mode);
}

int fcntl(int file, int command, ...) {
  va_list list;
  va_start(list, command);
  int argument = va_arg(list, int);
  va_end(list);
  return call(SYS_fcntl, file, command, argument);
}

int close(int file) { return call(SYS_close, file); }
ssize_t read(int file, void *to, size_t bytes) { return call(SYS_read, file, to, bytes); }
ssize_t write(int file, const void *from, size_t bytes) {
  return call(SYS_write, file, from, bytes);
}
int access(const char *path, int mode) noexcept {
  return call(SYS_faccessat, AT_FDCWD, path, mode);
}
int fchmod(int file, mode_t mode) noexcept { return call(SYS_fchmod, file, mode); }
int unlink(const char *path) noexcept { return call(SYS_unlinkat, AT_FDCWD, path, 0); }
int rename(const char *from, const char *to) noexcept {
  return call(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to);
}

/// The kernel knows the answer, and tells it through /proc.
char *realpath(const char *path, char *resolved) noexcept {
  int file = open(path, O_PATH | O_CLOEXEC);
  if (file < 0)
    return nullptr;
  char link[32] = "/proc/self/fd/";
  char *digit = link + sizeof("/proc/self/fd/") - 1;
  for (int rest = file; rest >= 10; rest /= 10)
    ++digit;
  for (int rest = file; *digit != '/'; rest /= 10)
    *digit-- = static_cast<char>('0' + rest % 10);
  long length = call(SYS_readlinkat, AT_FDCWD, link, resolved, PATH_MAX - 1);
  close(file);
  if (length < 0)
    return nullptr;
  resolved[length] = '\0';
  return resolved;
}
