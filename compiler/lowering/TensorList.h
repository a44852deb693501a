// TensorArrays and TensorLists, as values. The elements lie stacked in one tensor that is updated
// in place. Where their shapes differ, each is padded to the largest.

#pragma once

#include "compiler/lowering/Node.h"

#include "llvm/ADT/SmallBitVector.h"

namespace tfaot {

struct TensorList {
  /// The size that `dims` gives an element that is not written.
  static constexpr int64_t kUnwritten = -1;

  bool hasStorage() const { return storage.exists(); }
  bool isRagged() const { return ragged.any(); }
  /// The shape of every element; along a ragged axis, of the room for one.
  Indices roomShape() const { return storage.shape().drop_front(); }

  /// Gives it storage for elements of this shape, which start as zeros.
  void allocate(Indices shape, DType dtype);
  /// Stores the elements, if all are `repeated`.
  void materialize();
  /// Lets the elements differ along these axes too.
  void makeRagged(const llvm::SmallBitVector &axes);
  /// Makes room for `count` elements of this shape, keeping those that are there.
  void reserve(const Index &count, Indices shape);
  /// Gives it the storage and the ragged axes that `other` has, so that a loop or a branch can pass
  /// either in the same values. Sizes that are not available here make their axes ragged. Returns
  /// whether anything changed.
  bool widenTo(const TensorList &other, llvm::function_ref<bool(const Index &)> isAvailable);

  Index size;
  /// What the model says of each element's shape, with -1 where it is dynamic.
  std::optional<llvm::SmallVector<int64_t>> declared;
  /// The model promises that all elements have one shape.
  bool isUniform = false;
  /// A write past the end makes it longer.
  bool grows = false;
  /// What the model limits appends to, if that is a constant.
  int64_t maxElements = -1;

  /// If it exists, every element is this tensor, and there is no storage. A loop's gradient keeps
  /// the weights of each iteration in such a list.
  Tensor repeated;
  /// It is false once a loop or a branch has found the elements to differ.
  bool mayRepeat = true;
  /// It exists once the elements' rank is known. Any rows past `size` are zeros.
  Tensor storage;
  /// Of complex elements. Ops never see it, since they are lowered for one part at a time.
  Tensor imaginary;
  llvm::SmallBitVector ragged;
  /// If any axis is ragged, the shape of the element in each row of `storage`.
  Tensor dims;
};

} // namespace tfaot
