// The geometry that convolutions and pooling share. Images are [batch, spatial axes..., channels].

#pragma once

#include "compiler/algorithms/Axes.h"
#include "compiler/lowering/Checker.h"

namespace tfaot {

/// The spatial part of the shape or the indices of an image with its channel last.
inline Indices spatialOf(Indices image) { return image.drop_front().drop_back(); }

enum class Padding : uint8_t {
  /// None, so the window stays within the image.
  Valid,
  /// Just enough for one output in each stride. An odd element goes at the end.
  Same,
  Explicit
};

/// Each list has an entry for each spatial axis.
struct WindowOptions {
  Shape strides, dilations;
  Padding padding;
  /// Read only if the padding is explicit.
  llvm::SmallVector<Margin, 3> margins;
};

/// A window that slides over the spatial axes of an image.
struct Window {
  struct Axis {
    /// How far the window reaches, with the gaps between its taps.
    Index span() const { return (taps - 1) * dilation + 1; }
    bool isPadded() const { return !padding.before.is(0) || !padding.after.is(0); }

    Index inputSize, taps, stride, dilation;
    Margin padding;
    Index outputSize;
  };

  /// A window that sees a given pixel, if it `exists`.
  struct Cover {
    Shape position, tap;
    Expr exists;
  };

  Window(const Checker &checker, Indices inputSizes, Indices taps, const WindowOptions &options);

  Shape taps() const;
  Shape outputSizes() const;
  /// The pixel under one `tap` of the window at output `position`.
  Shape pixelAt(Indices position, Indices tap) const;
  /// Whether that is in the image, and not in its padding.
  Expr isInside(Indices position, Indices tap) const;
  /// What one `tap` sees of an image and channel from output `position`; `fill` in the padding.
  Expr read(const Tensor &images, const Index &image, Indices position, Indices tap,
            const Index &channel, const Expr &fill) const;
  /// How many taps fall inside the image at `position`, for a window without gaps.
  Index tapsInside(Indices position) const;
  /// Along each axis, how many windows may cover one pixel; `number` picks one of those.
  Shape maxCovers() const;
  Cover cover(Indices pixel, Indices number) const;

  llvm::SmallVector<Axis, 3> axes;
};

} // namespace tfaot
