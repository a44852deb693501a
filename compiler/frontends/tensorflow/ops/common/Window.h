// The geometry that convolutions and pools share. They compute with the channel last, whatever
// their `data_format`.

#pragma once

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

namespace tfaot {

/// Where a node's images have their channels.
class ImageFormat {
public:
  /// `rank` is 4 or 5, and counts the batch and the channel.
  ImageFormat(const Node &node, int64_t rank);
  ImageFormat(const Node &node, int64_t rank, bool channelsFirst)
      : node(node), imageRank(rank), channelsFirst(channelsFirst) {}

  int64_t rank() const { return imageRank; }
  int64_t channelAxis() const { return channelsFirst ? 1 : imageRank - 1; }
  /// The entries for the spatial axes, of a list with one for each axis.
  template <typename T>
  llvm::ArrayRef<T> spatial(llvm::ArrayRef<T> all) const {
    return all.slice(channelsFirst ? 2 : 1, imageRank - 2);
  }

  Tensor channelsLast(const Tensor &images) const;
  /// The same for a shape that the node is given, which is refused if it has another rank.
  Shape channelsLast(Indices shape) const;
  /// An input, with its channels moved last.
  Tensor input(size_t number, Takes takes) const;
  /// Moves the channels back to where the node has them.
  Tensor output(const Tensor &images) const;
  /// The spatial entries of a list such as `strides`, which must be 1 for the batch and the
  /// channel.
  Shape steps(llvm::StringRef name, llvm::ArrayRef<int64_t> values) const;
  Shape stepsAttr(llvm::StringRef name) const { return steps(name, node.intsAttr(name)); }

private:
  const Node &node;
  int64_t imageRank;
  bool channelsFirst;
};

/// The spatial part of the shape or the indices of an image with its channel last.
inline Indices spatialOf(Indices image) { return image.drop_front().drop_back(); }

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

  /// Takes the padding and the dilations from the node's attributes.
  Window(const Node &node, const ImageFormat &format, Indices inputSizes, Indices taps,
         Indices strides);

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
  Shape mostCovers() const;
  Cover cover(Indices pixel, Indices number) const;

  llvm::SmallVector<Axis, 3> axes;
};

} // namespace tfaot
