// Sees the convolution in a contraction, whichever op it came from.

#pragma once

#include "dialects/expr/Nests.h"

#include <array>

namespace tfaot {

/// One or two pairs of a row index and a reduced index that the left operand uses only as
/// `pixel + dilation * tap`, so that neighbouring rows read the same elements.
class SlidingWindow {
public:
  struct Axis {
    /// Which of the rows' axes and of the reduced ones, unless this stands in for a missing axis.
    std::optional<size_t> row, tap;
    Index outputs = 1;
    int64_t taps = 1, dilation = 1;
    /// A transposed convolution subtracts its taps.
    bool isReversed = false;

    Index inputs() const { return outputs + (taps - 1) * dilation; }
  };
  using Pair = std::array<Index, 2>;

  static std::optional<SlidingWindow> match(prim::ContractOp op);
  /// The same, but only if Winograd's algorithm is allowed, as it is not at first.
  static std::optional<SlidingWindow> find(prim::ContractOp op);
  /// Whether it has the channels to fill a vector, without which transforming it cannot pay.
  bool isDeep() const { return channels.constant() >= 8; }

  /// The parallel indices. A pixel may be any of the `inputs()` if the tap is then 0.
  Shape parallelAt(const Index &batch, const Index &image, const Pair &pixel,
                   const Index &column) const;
  /// The reduced indices.
  Shape reducedAt(const Index &plane, const Pair &tap, const Index &channel) const;

  ContractionAxes contraction;
  std::array<Axis, 2> axes;
  /// The other axes of the rows, and of the reduction but for its last, which is the channel.
  Shape images, planes;
  Index channels;

private:
  explicit SlidingWindow(prim::ContractOp op);
  Shape place(const Index &position, Indices others, std::optional<size_t> Axis::*number,
              const Pair &own) const;
};

bool hasDeepWindow(prim::Nest nest);

/// Whether an `index` in a nest grows evenly with each of the nest's own.
bool isAffine(mlir::Value value);

/// Whether `guard` is made of affine bounds, so that it holds throughout any box at whose corners
/// it holds.
bool isConvex(mlir::Value guard);

/// Whether no read in the body of `nest` meets padding, between these parallel indices and over the
/// whole reduction. False also where that cannot be told from the corners.
Expr isInterior(prim::Nest nest, llvm::ArrayRef<Shape> points);

} // namespace tfaot
