#include "compiler/algorithms/Window.h"

using namespace mlir;
using namespace tfaot;

static void padToSame(Window::Axis &axis) {
  axis.outputSize = asExtent(ceilDiv(axis.inputSize, axis.stride));
  Index needed = max((axis.outputSize - 1) * axis.stride + axis.span() - axis.inputSize, 0);
  // A single tap never leaves the image, which the algebra cannot see for a dynamic dimension.
  if (!axis.taps.is(1))
    axis.padding = {needed / 2, needed - needed / 2};
}

static void fitInside(const Checker &checker, Window::Axis &axis) {
  Index padded = axis.padding.before + axis.inputSize + axis.padding.after;
  Index room = padded - axis.span() + axis.stride;
  // TensorFlow rounds toward zero here, so a window that is a little too large gives no output.
  checker.require(room > -axis.stride, "a window of size {0} does not fit in an input of size {1}",
                  {axis.span(), padded});
  axis.outputSize = asExtent(room / axis.stride);
}

Window::Window(const Checker &checker, Indices inputSizes, Indices taps,
               const WindowOptions &options) {
  for (size_t number = 0; number < taps.size(); ++number) {
    checker.require(taps[number] > 0, "its window is empty");
    Axis axis{inputSizes[number], taps[number], options.strides[number], options.dilations[number]};
    if (options.padding == Padding::Explicit)
      axis.padding = options.margins[number];
    if (options.padding == Padding::Same)
      padToSame(axis);
    else
      fitInside(checker, axis);
    axes.push_back(std::move(axis));
  }
}

Shape Window::taps() const { return llvm::map_to_vector<4>(axes, std::mem_fn(&Axis::taps)); }

Shape Window::outputSizes() const {
  return llvm::map_to_vector<4>(axes, std::mem_fn(&Axis::outputSize));
}

Shape Window::pixelAt(Indices position, Indices tap) const {
  Shape pixel;
  for (auto [axis, at, offset] : llvm::zip_equal(axes, position, tap))
    pixel.push_back(at * axis.stride + offset * axis.dilation - axis.padding.before);
  return pixel;
}

Expr Window::isInside(Indices position, Indices tap) const {
  Expr inside = boolean(true);
  for (auto [axis, at] : llvm::zip_equal(axes, pixelAt(position, tap)))
    if (axis.isPadded())
      inside = inside & inBounds(at, axis.inputSize);
  return inside;
}

Expr Window::read(const Tensor &images, const Index &image, Indices position, Indices tap,
                  const Index &channel, const Expr &fill) const {
  return images.readIf(isInside(position, tap), joined(image, pixelAt(position, tap), channel),
                       fill);
}

Index Window::tapsInside(Indices position) const {
  Index count = 1;
  for (auto [axis, at] : llvm::zip_equal(axes, position)) {
    Index first = at * axis.stride - axis.padding.before;
    Index inside = min(first + axis.taps, axis.inputSize) - max(first, 0);
    count = count * (axis.isPadded() ? inside : axis.taps);
  }
  return count;
}

Shape Window::maxCovers() const {
  return llvm::map_to_vector<4>(axes, [](const Axis &axis) {
    return axis.dilation.is(1) ? ceilDiv(axis.taps, axis.stride) : axis.taps;
  });
}

Window::Cover Window::cover(Indices pixel, Indices number) const {
  Cover found{{}, {}, boolean(true)};
  for (auto [axis, at, nth] : llvm::zip_equal(axes, pixel, number)) {
    Index padded = axis.padding.before + at;
    // Without gaps, the taps that can meet a pixel are a stride apart. With gaps, all are tried.
    if (axis.dilation.is(1)) {
      found.tap.push_back(padded % axis.stride + nth * axis.stride);
      found.position.push_back(padded / axis.stride - nth);
      found.exists = found.exists & (found.tap.back() < axis.taps);
    } else {
      Index start = padded - nth * axis.dilation;
      found.tap.push_back(nth);
      found.position.push_back(start / axis.stride);
      found.exists = found.exists & (start % axis.stride == 0);
    }
  }
  found.exists = found.exists & inBounds(found.position, outputSizes());
  return found;
}
