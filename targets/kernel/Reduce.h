// The loops of a reduction.

#pragma once

#include "dialects/expr/Sums.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

/// One step. A sum of products uses a multiply-add.
Expr accumulate(prim::Combiner combiner, const Expr &total, const Expr &term);

/// Combines what `body` makes of each of `blocks`, starting from the identity.
Exprs reduceBlocks(prim::Combiner combiner, Indices blocks, Carried identities,
                   llvm::function_ref<Exprs(Indices)> body);

/// Like `forEach`, for a `body` that accumulates one term.
Exprs reduceTerms(prim::Combiner combiner, Indices terms, Carried identities,
                  llvm::function_ref<Exprs(Indices, Carried)> body);

} // namespace tfaot
