// What an artifact's own code runs on: one architecture, and one operating system or none.

#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tfaot {

struct Architecture {
  llvm::StringRef name;
  /// The first and last parts of a triple, on Linux and on bare metal.
  llvm::StringRef llvmName, linuxAbi, bareAbi;
  unsigned addressBits;
  /// glibc's. It is empty where Linux does not run.
  llvm::StringRef loader;
  /// As lld takes it. It is empty where Windows does not run.
  llvm::StringRef windowsMachine;
};

inline constexpr Architecture kAmd64{
    "x86-64", "x86_64", "gnu", "elf", 64, "/lib64/ld-linux-x86-64.so.2", "x64"};
inline constexpr Architecture kI686{"i686", "i686", "gnu", "elf", 32, "/lib/ld-linux.so.2", "x86"};
inline constexpr Architecture kAArch64{"aarch64", "aarch64", "gnu",
                                       "elf",     64,        "/lib/ld-linux-aarch64.so.1"};
inline constexpr Architecture kArmV7{"armv7",  "armv7", "gnueabihf",
                                     "eabihf", 32,      "/lib/ld-linux-armhf.so.3"};
inline constexpr Architecture kCortexM4{"cortex-m4", "thumbv7em", "", "eabihf", 32};

enum class Os : uint8_t { Linux, Windows, None };

struct Platform {
  /// As in aarch64-linux.
  std::string name() const;
  std::string triple() const;

  const Architecture *architecture = &kAmd64;
  Os os = Os::Linux;
};

} // namespace tfaot
