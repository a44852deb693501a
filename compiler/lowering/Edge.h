// What flows along the edges of a graph while it is lowered.

#pragma once

#include "dialects/expr/Tensor.h"

#include <memory>

namespace tfaot {

struct TensorList;

/// Names a cell, whose contents nodes read and replace in the order that they stand. Variables and
/// TensorArrays are cells. Loops and branches pass on the contents that they change.
struct Handle {
  size_t cell;
  /// A TensorFlow 1 variable's: an op that expects a tensor gets the contents.
  bool isReference = false;

  bool operator==(const Handle &) const = default;
};

/// A tensor that lasts from one call to the next.
struct Persistent {
  llvm::StringRef name;
  DType dtype;
  mlir::ElementsAttr initial;
};

/// What one output of a node has become. It is one of a tensor, a list and a handle, or unusable.
struct Edge {
  Edge() = default;
  Edge(Tensor tensor) : tensor(std::move(tensor)) {}
  Edge(TensorList list);
  Edge(Handle handle) : handle(handle) {}

  /// What it is, as in "a list of tensors".
  std::string kind() const;
  /// The type that TensorFlow gives its tensor.
  DType dtype() const;
  /// Whether both are the very same values.
  bool is(const Edge &other) const;

  /// Of a complex tensor, the real part.
  Tensor tensor;
  Tensor imaginary;
  /// Set if the float32 `tensor` holds numbers of this 16-bit type.
  std::optional<DType> half;
  std::shared_ptr<const TensorList> list;
  std::optional<Handle> handle;
  /// Set if the tensor is the value of a variable that nothing has been seen to change.
  std::shared_ptr<const Persistent> variable;
  /// Why it cannot be computed with, such as "a string tensor".
  std::string unusable;
};

using Edges = llvm::SmallVector<Edge, 0>;

/// A node's outputs.
struct Results : llvm::SmallVector<Edge, 1> {
  using SmallVector::SmallVector;
  Results(Tensor tensor) { emplace_back(std::move(tensor)); }
  Results(Edge edge) { push_back(std::move(edge)); }
};

} // namespace tfaot
