#include "targets/cpu/Platform.h"

using namespace tfaot;

std::string Platform::name() const {
  return (architecture->name + (os == Os::Linux     ? "-linux"
                                : os == Os::Windows ? "-windows"
                                                    : "-none"))
      .str();
}

std::string Platform::triple() const {
  if (os == Os::Windows)
    return (architecture->llvmName + "-w64-windows-gnu").str();
  if (os == Os::None)
    return (architecture->llvmName + "-unknown-none-" + architecture->bareAbi).str();
  return (architecture->llvmName + "-unknown-linux-" + architecture->linuxAbi).str();
}
