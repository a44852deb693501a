#include "runtime/os/Crashes.h"

#include "runtime/os/Files.h"

#include <algorithm>
#include <csignal>
#include <elf.h>
#include <sys/syscall.h>
#include <unistd.h>

// glibc has `atexit` itself only in a static library.
extern "C" int callAtExit(void (*function)(void *), void *argument,
                          void *library) asm("__cxa_atexit");

namespace tfaot::runtime::os {

static constinit void (*crashHandler)() = nullptr;
static constinit void (*interruptHandler)() = nullptr;

static void handleAndRaise(int number, void (*handler)()) {
  // The signal is blocked in its handler, and would stay so in a new run.
  uint64_t mask = uint64_t{1} << (number - 1);
  signal(number, SIG_DFL);
  syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, nullptr, sizeof mask);
  handler();
  syscall(SYS_tkill, syscall(SYS_gettid), number);
}

static void handleCrash(int number) { handleAndRaise(number, crashHandler); }

static void handleInterrupt(int number) {
  handleAndRaise(number, interruptHandler);
  // The first process of a container survives its own signal.
  exitAtOnce(128 + number);
}

/// A thread that has used up its stack needs another for the handler.
static void handleOnSpareStack(int number) {
  struct {
    void (*handler)(int);
    unsigned long flags, restorer;
    uint64_t mask;
  } action{};
  // The C library supplies the way back from a handler, so its settings are kept.
  signal(number, handleCrash);
  if (syscall(SYS_rt_sigaction, number, nullptr, &action, sizeof action.mask) != 0)
    return;
  action.flags |= SA_ONSTACK;
  syscall(SYS_rt_sigaction, number, &action, nullptr, sizeof action.mask);
}

void onCrash(void (*handler)()) {
  // Room for the largest registers, some paths and a copy of the environment's pointers.
  static char spare[256 << 10];
  const stack_t stack{.ss_sp = spare, .ss_size = sizeof spare};
  syscall(SYS_sigaltstack, &stack, nullptr);
  crashHandler = handler;
  for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    handleOnSpareStack(number);
  // A driver that is built on LLVM exits when it meets another LLVM.
  callAtExit([](void *) { crashHandler(); }, nullptr, nullptr);
}

void onInterrupt(void (*handler)()) {
  interruptHandler = handler;
  // What is ignored, as under nohup, stays so.
  for (int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    if (signal(number, handleInterrupt) == SIG_IGN)
      signal(number, SIG_IGN);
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
