// What the C library's own start-up files would give an executable.

#include "runtime/include/tfaot.h"
#include "runtime/os/Array.h"
#include "runtime/os/windows/Wide.h"

using namespace tfaot::runtime;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the ABI's names.
extern "C" int __wgetmainargs(int *count, wchar_t ***arguments, wchar_t ***environment,
                              int expandsWildcards, int *newMode);
#ifdef __i386__
int runMain(int, char **) asm("_main");
#else
int runMain(int, char **) asm("main");
#endif
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

/// Returns null if there is no room.
static char *narrowCopy(const wchar_t *text) {
  int bytes = WideCharToMultiByte(CP_UTF8, 0, text, -1, nullptr, 0, nullptr, nullptr);
  auto *copy = static_cast<char *>(os::allocate(bytes));
  if (copy)
    WideCharToMultiByte(CP_UTF8, 0, text, -1, copy, bytes, nullptr, nullptr);
  return copy;
}

extern "C" void tfaot_start() {
  int count = 0;
  int newMode = 0;
  wchar_t **wide = nullptr;
  wchar_t **environment = nullptr;
  __wgetmainargs(&count, &wide, &environment, 0, &newMode);
  Array<char *> arguments;
  for (int index = 0; index < count; ++index)
    if (char *argument = narrowCopy(wide[index]); !argument || !arguments.push(argument))
      ExitProcess(TFAOT_FAILED);
  ExitProcess(arguments.push(nullptr) ? runMain(count, arguments.data()) : TFAOT_FAILED);
}
