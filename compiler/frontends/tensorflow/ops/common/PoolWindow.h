// What pools and their gradients share.

#pragma once

#include "compiler/algorithms/Window.h"
#include "compiler/frontends/tensorflow/ops/common/ImageFormat.h"

namespace tfaot {

/// Where a pool has `ksize` and `strides`. The ops named V2 take them as their last two inputs.
enum class WindowFrom : uint8_t { Attributes, Inputs };

/// `name` is one of those two.
llvm::SmallVector<int64_t> poolSetting(const Node &node, llvm::StringRef name, WindowFrom from);

/// The window that a node slides over images of this shape, whose channels are last.
Window poolWindow(const Node &node, const ImageFormat &format, Indices images,
                  WindowFrom from = WindowFrom::Attributes);

} // namespace tfaot
