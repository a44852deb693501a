// A sparse tensor is a matrix of indices, a vector of values and a dense shape.

#pragma once

#include "compiler/algorithms/RowSplits.h"
#include "compiler/lowering/Node.h"

namespace tfaot {

struct SparseTensor {
  /// From three inputs, which are `stride` apart. Every index is checked against the shape.
  static SparseTensor fromInputs(const Node &node, size_t first, size_t stride = 1);

  const Index &count() const { return values.dim(0); }
  int64_t rank() const { return std::ssize(shape); }
  /// For reading or writing a dense tensor.
  Shape placeOf(const Index &entry) const;
  /// The same as int64, since a sparse shape may exceed what a GPU's indices hold.
  Exprs coordinatesOf(const Index &entry) const;
  /// Whether each entry lies within the shape.
  Tensor isInside() const;
  /// The three tensors.
  Results results() const;

  /// The same values, at other places in another shape.
  SparseTensor moved(Indices newShape, llvm::function_ref<Exprs(Exprs coordinates)> move) const;
  SparseTensor shifted(Indices newShape, Indices offsets) const;
  /// The entries with these numbers.
  SparseTensor entriesAt(const Tensor &entries) const;
  /// Its own entries, and then those of `other`.
  SparseTensor followedBy(const SparseTensor &other) const;
  /// In row-major order. Entries at one place keep theirs.
  SparseTensor sorted(const Node &node) const;
  /// The runs of entries that agree in their first `depth` indices.
  RowSplits runs(int64_t depth) const;

  Tensor indices, values;
  Shape shape;
};

/// A vector of sizes, whose length is that of the rows of `indices`. Either may be the fixed one.
Shape denseShapeInput(const Node &node, size_t number, const Tensor &indices);

} // namespace tfaot
