#include "compiler/frontends/tensorflow/ops/common/PoolWindow.h"

using namespace mlir;
using namespace tfaot;

SmallVector<int64_t> tfaot::poolSetting(const Node &node, StringRef name, WindowFrom from) {
  if (from == WindowFrom::Attributes)
    return node.intsAttr(name);
  return node.integers(node.inputCount() - (name == "ksize" ? 2 : 1));
}

Window tfaot::poolWindow(const Node &node, const ImageFormat &format, Indices images,
                         WindowFrom from) {
  auto steps = [&](StringRef name) { return format.steps(name, poolSetting(node, name, from)); };
  if (node.attr("dilations"))
    node.refuse("has the attribute 'dilations', which a pool does not take");
  Window window{node, spatialOf(images), steps("ksize"), format.windowOptions(steps("strides"))};
  for (const Window::Axis &axis : window.axes)
    if (Index widest = max(axis.padding.before, axis.padding.after); widest.constant())
      node.require(widest < axis.taps, "its padding of {0} must be less than its window of {1}",
                   {widest, axis.taps});
  return window;
}
