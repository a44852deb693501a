// The attributes that convolutions and pools share. They compute with the channels last, whatever
// their `data_format`.

#pragma once

#include "compiler/algorithms/Window.h"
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

  /// With the padding and the dilations from the node's attributes.
  WindowOptions windowOptions(Shape strides) const;
  WindowOptions windowOptions() const { return windowOptions(stepsAttr("strides")); }

private:
  const Node &node;
  int64_t imageRank;
  bool channelsFirst;
};

} // namespace tfaot
