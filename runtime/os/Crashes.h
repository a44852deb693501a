// Crash recovery. Only the executable may use it, since a library does not own its process.

#pragma once

namespace tfaot::runtime::os {

/// Calls `handler` when any thread crashes, and on Linux also when one exits the process. If it
/// returns, the process ends as it would have.
void onCrash(void (*handler)());

/// Calls `handler` before Ctrl-C, a hang-up or a request to terminate ends the process. Windows
/// does not, since it cleans up staged files itself.
void onInterrupt(void (*handler)());

/// For a handler of crashes: runs the command again, with a variable set. Returns only if it
/// cannot. `arguments` are those of `main`.
void restart(char **arguments, const char *variable, const char *value);

[[noreturn]] void exitAtOnce(int status);

} // namespace tfaot::runtime::os
