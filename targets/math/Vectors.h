// Operations on whole vector registers.

#pragma once

#include "dialects/expr/Expr.h"

namespace tfaot {

/// `source` gives each of the result's `lanes` its lane among those of `a` and then `b`.
Expr shuffle(const Expr &a, const Expr &b, int64_t lanes,
             llvm::function_ref<int64_t(int64_t)> source);

/// Of a power of two of vectors of one type.
Expr concatenate(llvm::ArrayRef<Expr> vectors);

/// The halves of a vector of two lanes are scalars.
std::pair<Expr, Expr> halvesOf(const Expr &vector);

/// The vectors that hold lane 0 of each of `vectors`, then lane 1 of each, and so on. If there are
/// as many as lanes, this transposes them.
Exprs interleaved(Exprs vectors);

/// Inline assembly without effects, whose result has the type of its first operand.
Expr assembly(llvm::StringRef text, llvm::StringRef constraints, llvm::ArrayRef<Expr> operands);

} // namespace tfaot
