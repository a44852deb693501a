#include "runtime/os/Crashes.h"

#include "runtime/os/Files.h"

#include <algorithm>
#include <csignal>
#include <elf.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tfaot::runtime::os {

static constinit void (*crashHandler)() = nullptr;

static void handleCrash(int number) {
  // The signal is blocked in its handler, and would stay so in a new run.
  uint64_t mask = uint64_t{1} << (number - 1);
  signal(number, SIG_DFL);
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, nullptr, sizeof mask);
  crashHandler();
  syscall(SYS_tkill, syscall(SYS_gettid), number);
}

void onCrash(void (*handler)()) {
  crashHandler = handler;
  for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    signal(number, handleCrash);
}

static char **endOf(char **list) {
  while (*list)
    ++list;
  return list;
}

/// /proc/self/exe is the loader, if that was called by name. The system then gives it no base.
static bool isUnderLoader(char **environment) {
  const auto *entry = reinterpret_cast<const uintptr_t *>(endOf(environment) + 1);
  while (entry[0] != AT_NULL && entry[0] != AT_BASE)
    entry += 2;
  return entry[1] == 0;
}

void restart(char **arguments, const char *variable, const char *value) {
  Path setting;
  setting.assign("%s=%s", variable, value);
  // The first environment follows the arguments. The heap may be locked or ruined.
  char **first = endOf(arguments) + 1;
  size_t count = endOf(first) - first;
  auto **environment = static_cast<const char **>(__builtin_alloca((count + 2) * sizeof *first));
  environment[0] = setting.data();
  std::copy_n(first, count + 1, environment + 1);
  syscall(SYS_execve, isUnderLoader(first) ? arguments[0] : "/proc/self/exe", arguments,
          environment);
}

void exitAtOnce(int status) {
  syscall(SYS_exit_group, status);
  __builtin_unreachable();
}

} // namespace tfaot::runtime::os
