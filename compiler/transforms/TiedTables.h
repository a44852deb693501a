// A language model gathers rows from its table of words, and multiplies by it too. Both then read
// its panels, so that it is stored once.

#pragma once

#include "dialects/expr/Nests.h"

namespace tfaot {

class TiedTable {
public:
  /// Nothing unless the right operand is a large constant matrix that a map gathers from.
  static std::optional<TiedTable> of(prim::ContractOp op);

  /// Packs `op`, and makes the gathers read its panels.
  void pack(prim::ContractOp op) const;

private:
  TiedTable(mlir::Value matrix, bool hasColumnsFirst)
      : matrix(matrix), hasColumnsFirst(hasColumnsFirst) {}

  /// Between a column and a term, and the matrix's indices or sizes.
  Shape ordered(Indices pair) const {
    return hasColumnsFirst ? Shape(pair) : Shape{pair[1], pair[0]};
  }
  llvm::SmallVector<prim::ReadOp> findGathers() const;

  mlir::Value matrix;
  bool hasColumnsFirst;
};

} // namespace tfaot
