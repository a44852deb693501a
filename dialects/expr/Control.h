// Loops and branches whose bodies are lambdas. What is known while compiling leaves no op.

#pragma once

#include "dialects/expr/Index.h"

namespace tfaot {

using Carried = llvm::ArrayRef<Expr>;

/// for (i = begin; i < end; ++i) body(i)
void forRange(const Index &begin, const Index &end, llvm::function_ref<void(Index)> body);

/// The same, with values that each iteration hands to the next. Returns the last ones.
Exprs forRange(const Index &begin, const Index &end, Carried initial,
               llvm::function_ref<Exprs(Index, Carried)> body);

/// A loop in a `prim.serial` whose iterations touch no element that another writes. A CPU
/// vectorizes it where its accesses are contiguous.
void forIndependent(const Index &begin, const Index &end, llvm::function_ref<void(Index)> body);

/// Nested loops over every point of `shape`.
Exprs forEach(Indices shape, Carried initial, llvm::function_ref<Exprs(Indices, Carried)> body);

Exprs whileLoop(Carried initial, llvm::function_ref<Expr(Carried)> condition,
                llvm::function_ref<Exprs(Carried)> body);

void ifThen(const Expr &condition, llvm::function_ref<void()> body);
Exprs ifElse(const Expr &condition, llvm::function_ref<Exprs()> whenTrue,
             llvm::function_ref<Exprs()> whenFalse);

} // namespace tfaot
