// Recovers from a GPU driver that crashes while it starts. Nothing in the process can be trusted
// after that, so the command runs again, and passes that driver or device over.

#pragma once

namespace tfaot::runtime {

/// `arguments` are those of `main`.
void watchDrivers(char **arguments);

/// Whether an earlier run crashed on that kind of device, or on that device.
bool hasCrashed(const char *name);

/// Call it before reading what cannot be read twice. A crash is then an error that names the
/// driver.
void forgoRestarts();

} // namespace tfaot::runtime
