// Which elements of a tensor a nest reads and writes.

#pragma once

#include "dialects/expr/Nests.h"

namespace tfaot {

/// An index that is `offset` plus a constant multiple of each index of a nest.
struct Affine {
  /// Nothing if `index`, which stands in `region` of a nest, has another form.
  static std::optional<Affine> of(const Index &index, mlir::Region &region);

  /// Uses nothing that the nest defines.
  Index offset;
  /// For each parallel axis and then each reduced one.
  llvm::SmallVector<int64_t> steps;
};

/// Axis by axis.
Shape plus(Indices a, Indices b);
Shape minus(Indices a, Indices b);

/// The parallel and then the reduced extents.
Shape allExtents(prim::Nest nest);

/// Where in its result `nest` puts each element.
Shape placeOf(prim::Nest nest);

/// Turns indices into `tensor` into those of the tensor under its reshapes.
Shape indicesUnderReshapes(mlir::Value tensor, Indices indices);
Shape indicesUnderReshapes(prim::ReadOp read);

/// Whether a packed contraction reads its panels there. It loads whole panels, whatever the indices
/// say, so that tensor must keep its layout.
bool readsPanels(mlir::Operation *op);

/// The reads of `tensor`, if it has no other use, and each stands directly in a nest and reads just
/// what its indices say.
std::optional<llvm::SmallVector<prim::ReadOp>> readsByNests(mlir::Value tensor);

/// Whether all that `index` is made of has been computed before `op`.
bool isKnownBefore(const Index &index, mlir::Operation *op);

} // namespace tfaot
