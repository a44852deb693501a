// Sees an attention in the nests that fusion has left: a product, a softmax of its rows, and a
// product with that.

#pragma once

#include "dialects/expr/Nests.h"

namespace tfaot {

struct Attention {
  /// Nothing unless only `result` needs what the others compute.
  static std::optional<Attention> endingAt(prim::ContractOp result);

  /// The scores with their scaling and their masks. The last axis is the keys.
  prim::ContractOp scores;
  /// From the scores to the shares, in their order.
  llvm::SmallVector<prim::Nest, 4> softmax;
  prim::ContractOp result;
};

} // namespace tfaot
