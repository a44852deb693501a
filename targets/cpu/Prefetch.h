// Software prefetching, while the multipliers are busy. An invalid address does no harm.

#pragma once

#include "dialects/expr/Nests.h"
#include "targets/kernel/Pointer.h"

namespace tfaot {

/// As LLVM numbers them.
enum class Cache : uint8_t { Second = 2, First = 3 };

void prefetch(const Pointer &start, int64_t elements, Cache into = Cache::Second);

/// Memory that a loop fetches for later, so many elements with each of its terms.
struct Stream {
  Stream from(const Index &term) const { return {start + term * perTerm, perTerm, into}; }
  void fetch(int64_t terms) const { prefetch(start, terms * perTerm, into); }

  Pointer start;
  int64_t perTerm;
  Cache into = Cache::Second;
};
using Streams = llvm::SmallVector<Stream, 2>;

/// What `epilogue` writes, and what it reads that is as large, such as a residual. Places that
/// depend on data are left out.
class EpilogueTraffic {
public:
  explicit EpilogueTraffic(prim::Nest nest);

  size_t size() const { return accesses.size(); }
  Pointer tensor(size_t number) const { return pointerTo(accesses[number].first); }
  Index place(size_t number, Indices parallel) const;

private:
  mlir::Region &epilogue;
  /// A tensor, and the place in it.
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> accesses;
};

} // namespace tfaot
