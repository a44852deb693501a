// Where the expression layer puts the ops that it makes. Keeping that implicit is what lets a
// lowering read like its formula.

#pragma once

#include "mlir/IR/Builders.h"

namespace tfaot {

/// While it lives, new ops go to one place. Scopes nest.
class BuildScope {
public:
  BuildScope(const mlir::OpBuilder &builder, mlir::Location location);
  /// Builds before `op`, with its location.
  explicit BuildScope(mlir::Operation *op) : BuildScope(mlir::OpBuilder(op), op->getLoc()) {}
  /// Builds at the end of `block`, with the enclosing scope's location.
  explicit BuildScope(mlir::Block *block);
  BuildScope(const BuildScope &) = delete;
  BuildScope &operator=(const BuildScope &) = delete;
  ~BuildScope();

private:
  friend mlir::OpBuilder &builder();
  friend mlir::Location location();

  mlir::OpBuilder opBuilder;
  mlir::Location opLocation;
  BuildScope *outer;
};

mlir::OpBuilder &builder();
mlir::Location location();

template <typename Op, typename... Args>
Op create(Args &&...args) {
  return Op::create(builder(), location(), std::forward<Args>(args)...);
}

template <typename Op, typename... Args>
mlir::Value createOrFold(Args &&...args) {
  return builder().createOrFold<Op>(location(), std::forward<Args>(args)...);
}

/// Gives an empty region its block.
mlir::Block *addBlock(mlir::Region &region, mlir::TypeRange arguments);

} // namespace tfaot
