#include "runtime/os/Drivers.h"

#include "runtime/os/Process.h"
#include "runtime/os/windows/Wide.h"

namespace tfaot::runtime::os {

bool isLibraryPresent(const char *name, const Cause &) {
  WideText folder;
  folder.fillBy(GetSystemDirectoryW);
  Path path;
  path.assign(R"(%s\%s)", folder.narrow().data(), name);
  return File::openToRead(path.data()).isOpen();
}

/// Each import of a DLL names the DLL that it comes from.
bool isolateOpenClDrivers(const void *, Error &) { return true; }
bool isolateVulkanDrivers(Error &) { return true; }

void setDriverDefault(const char *variable, const char *value) {
  if (environmentVariable(variable).empty())
    SetEnvironmentVariableW(WideText(variable).characters, WideText(value).characters);
}

} // namespace tfaot::runtime::os
