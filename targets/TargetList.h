// From the names that a user gives to target descriptions.

#pragma once

#include "targets/cpu/CpuTarget.h"
#include "targets/gpu/GpuTarget.h"

#include "llvm/Support/Error.h"

namespace tfaot {

struct TargetList {
  /// Parses a comma-separated list. An unknown name gets an error with the nearest known one.
  static llvm::Expected<TargetList> parse(llvm::StringRef list, Os os = Os::Linux);

  /// The CPUs to compile a model for if it multiplies no bytes.
  std::vector<const CpuTarget *> cpusWithoutDot() const;

  /// With no CPU among the targets, it is x86-64.
  Platform platform;
  /// As given.
  std::vector<std::string> names;
  /// In the tables' order, without duplicates.
  std::vector<const CpuTarget *> cpus;
  std::vector<const GpuTarget *> gpus;
};

struct TargetName {
  std::string name, meaning;
};

/// Every name that `parse` accepts.
std::vector<TargetName> targetNames();

} // namespace tfaot
