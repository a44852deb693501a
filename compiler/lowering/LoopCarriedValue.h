// Loops and branches pass plain values: scalars, and buffers without a shape.

#pragma once

#include "compiler/lowering/TensorList.h"

namespace tfaot {

/// Whether `index` can be computed without anything from within `op`.
bool isAvailableOutside(mlir::Operation *op, const Index &index);
bool isDefinedWithin(mlir::Operation *op, const Tensor &tensor);

/// Whether a loop's variable, or a branch's result, may be either of the two.
bool areOfOneKind(const Edge &a, const Edge &b);

/// How edges of one kind become such values, and edges again. It is a lattice: each size or scalar
/// is either known, and so not passed, or varying.
class LoopCarriedValue {
public:
  /// Whatever stays known of `first` must be available where the values are unpacked.
  explicit LoopCarriedValue(const Edge &first);

  /// The lattice join: what differs in `other` becomes varying. Returns whether anything did. Lists
  /// must have been widened to each other.
  bool join(const Edge &other);
  /// For what is computed within `op`.
  void markVaryingWithin(mlir::Operation *op);
  /// For the values of small tensors, which in a loop are counters.
  void markElementsVarying();

  void pack(const Edge &edge, llvm::SmallVectorImpl<mlir::Value> &values) const;
  /// Appends values that nothing will read, for a branch that is not taken.
  void packUndefined(llvm::SmallVectorImpl<mlir::Value> &values) const;
  /// Takes its values off the front.
  Edge unpack(mlir::ValueRange &values) const;

private:
  /// Numbers of which some vary, and so are passed.
  struct Numbers {
    explicit Numbers(Indices values = {}) : values(values), varies(values.size()) {}
    bool join(Indices others);
    void markVaryingWithin(mlir::Operation *op);
    void pack(Indices others, llvm::SmallVectorImpl<mlir::Value> &packed) const;
    Shape unpack(mlir::ValueRange &packed) const;
    Shape withZeros() const;

    Shape values;
    llvm::SmallBitVector varies;
  };

  struct Part {
    DType dtype;
    Numbers shape;
    /// Set if it is passed as scalars, so that a counter or a size never waits for a device.
    std::optional<Numbers> elements;
  };

  Edge model;
  llvm::SmallVector<Part, 0> parts;
  Numbers listSize;
};

} // namespace tfaot
