// Loads a vector whose lanes lie at constant distances, by a few plain loads and shuffles. It reads
// only between the lowest and the highest lane, so it stays within the tensor.

#pragma once

#include "targets/kernel/Pointer.h"

namespace tfaot {

class ShuffledLoad {
public:
  /// Nothing if the lanes lie so far apart that a gather is as fast.
  static std::optional<ShuffledLoad> of(llvm::ArrayRef<int64_t> distances);

  Expr emit(const Pointer &origin) const;

private:
  llvm::SmallVector<int64_t> distances;
  /// Of the plain loads.
  llvm::SmallVector<int64_t> starts;
  int64_t width = 1;
};

} // namespace tfaot
