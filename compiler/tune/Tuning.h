// The schedules that a tuner measured, read from its files. docs/tuning.md gives their format.

#pragma once

#include "compiler/tune/Scheduler.h"

#include <map>

namespace tfaot {

class Tuning {
public:
  /// An entry replaces an earlier one for the same target and kernel.
  llvm::Error read(llvm::StringRef path);

  /// Writes a schedule on each kernel of `module` that has an entry among its candidates.
  void apply(mlir::ModuleOp module, const Scheduler &scheduler);
  /// A sentence on the entries that were not applied. Empty if all were.
  std::string describeIgnored() const;

private:
  enum class Fate : uint8_t { OtherTarget, OtherKernel, Unsuitable, Applied };
  struct Entry {
    std::vector<std::string> configs;
    Fate fate = Fate::OtherTarget;
  };

  /// By target, and then by key.
  std::map<std::string, std::map<std::string, Entry>, std::less<>> entries;
};

} // namespace tfaot
