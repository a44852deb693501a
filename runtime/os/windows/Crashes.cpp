#include "runtime/os/Crashes.h"

#include "runtime/os/windows/Wide.h"

namespace tfaot::runtime::os {

static constinit void (*crashHandler)() = nullptr;

static LONG WINAPI handleCrash(EXCEPTION_POINTERS * /*exception*/) {
  crashHandler();
  return EXCEPTION_CONTINUE_SEARCH;
}

void onCrash(void (*handler)()) {
  crashHandler = handler;
  SetUnhandledExceptionFilter(handleCrash);
}

/// A process cannot be replaced here, so this one waits for the new one and passes its status on.
void onInterrupt(void (* /*handler*/)()) {}

void restart(char ** /*arguments*/, const char *variable, const char *value) {
  WideText program;
  program.fillBy([](wchar_t *to, DWORD size) { return GetModuleFileNameW(nullptr, to, size); });
  STARTUPINFOW start{.cb = sizeof start};
  PROCESS_INFORMATION child;
  DWORD status = 0;
  if (SetEnvironmentVariableW(WideText(variable).characters, WideText(value).characters) &&
      CreateProcessW(program.characters, GetCommandLineW(), nullptr, nullptr, TRUE, 0, nullptr,
                     nullptr, &start, &child) &&
      WaitForSingleObject(child.hProcess, INFINITE) == WAIT_OBJECT_0 &&
      GetExitCodeProcess(child.hProcess, &status))
    exitAtOnce(static_cast<int>(status));
}

void exitAtOnce(int status) {
  TerminateProcess(GetCurrentProcess(), status);
  __builtin_unreachable();
}

} // namespace tfaot::runtime::os
