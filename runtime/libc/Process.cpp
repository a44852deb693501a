#include "runtime/libc/SystemCall.h"

#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

using namespace tfaot::libc;

static char **variables;

extern "C" int __libc_start_main(int (*main)(int, char **), int argc, char **argv, void (*)(),
                                 void (*)(), void (*)(), void *) {
  variables = argv + argc + 1;
  return quietCall(SYS_exit_group, main(argc, argv));
}

/// Only a driver would call `exit`, and none can be loaded.
extern "C" int __cxa_atexit(void (*)(void *), void *, void *) noexcept { return -1; }

char *getenv(const char *name) noexcept {
  size_t length = strlen(name);
  for (char **variable = variables; *variable; ++variable)
    if (memcmp(*variable, name, length) == 0 && (*variable)[length] == '=')
      return *variable + length + 1;
  return nullptr;
}

pid_t getpid() noexcept { return quietCall(SYS_getpid); }

int clock_gettime(clockid_t clock, timespec *time) noexcept {
  return quietCall(SYS_clock_gettime, clock, time);
}

/// A handler has no way back, so it must end the process.
sighandler_t signal(int number, sighandler_t handler) noexcept {
  // On x86-64 the kernel calls no handler unless it is told that there is one.
  constexpr long hasRestorer = 0x04000000;
  struct {
    sighandler_t handler;
    long flags, restorer;
    uint64_t mask;
  } action{handler, hasRestorer}, old{};
  return call(SYS_rt_sigaction, number, &action, &old, sizeof(action.mask)) == 0 ? old.handler
                                                                                 : SIG_ERR;
}

char *strerror(int error) noexcept {
  static constexpr struct {
    int error;
    const char *text;
  } known[] = {{EACCES, "Permission denied"},
               {EBADF, "Bad file descriptor"},
               {EDQUOT, "Disk quota exceeded"},
               {EFBIG, "File too large"},
               {EIO, "Input/output error"},
               {EISDIR, "Is a directory"},
               {ELOOP, "Too many levels of symbolic links"},
               {EMFILE, "Too many open files"},
               {ENAMETOOLONG, "File name too long"},
               {ENOENT, "No such file or directory"},
               {ENOSPC, "No space left on device"},
               {ENOTDIR, "Not a directory"},
               {EPERM, "Operation not permitted"},
               {EPIPE, "Broken pipe"},
               {EROFS, "Read-only file system"}};
  for (const auto &entry : known)
    if (entry.error == error)
      return const_cast<char *>(entry.text);
  static char other[] = "errno 000";
  for (char *digit = other + sizeof(other) - 2; *digit != ' '; error /= 10)
    *digit-- = static_cast<char>('0' + error % 10);
  return other;
}
