#include "compiler/frontends/tensorflow/ops/common/Window.h"

#include "compiler/algorithms/Axes.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

/// TensorFlow keeps strides and the like in 32 bits, so their products cannot overflow an index.
constexpr int64_t kMaxStep = INT32_MAX;

ImageFormat::ImageFormat(const Node &node, int64_t rank) : node(node), imageRank(rank) {
  StringRef format = rank == 4 ? node.choiceAttr("data_format", {"NHWC", "NCHW"})
                               : node.choiceAttr("data_format", {"NDHWC", "NCDHW"});
  channelsFirst = format.starts_with("NC");
}

static Tensor moveAxis(const Tensor &x, int64_t from, int64_t to) {
  auto order = llvm::to_vector(llvm::seq(x.rank()));
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return transposed(x, order);
}

Tensor ImageFormat::channelsLast(const Tensor &images) const {
  return moveAxis(images, channelAxis(), imageRank - 1);
}

Shape ImageFormat::channelsLast(Indices shape) const {
  if (std::ssize(shape) != imageRank)
    node.refuse(formatv("is given the shape {0}, and needs {1} sizes", describe(shape), imageRank));
  return joined(shape.front(), spatial(shape), shape[channelAxis()]);
}

Tensor ImageFormat::input(size_t number, Takes takes) const {
  return channelsLast(typedInput(node, number, takes, imageRank));
}

Tensor ImageFormat::output(const Tensor &images) const {
  return moveAxis(images, imageRank - 1, channelAxis());
}

Shape ImageFormat::steps(StringRef name, ArrayRef<int64_t> values) const {
  auto demand = [&](bool holds, const Twine &what) {
    if (!holds)
      node.refuse(formatv("has {0}=[{1:$[,]}], which must {2}", name,
                          llvm::make_range(values.begin(), values.end()), what));
  };
  demand(std::ssize(values) == imageRank, "have " + Twine(imageRank) + " entries");
  demand(llvm::all_of(values, [](int64_t step) { return step > 0 && step <= kMaxStep; }),
         "be positive 32-bit numbers");
  demand(values.front() == 1 && values[channelAxis()] == 1, "be 1 for the batch and the channel");
  return Shape(spatial(values));
}

static SmallVector<Margin, 3> explicitPadding(const Node &node, const ImageFormat &format) {
  SmallVector<int64_t> sizes = node.intsAttr("explicit_paddings");
  if (std::ssize(sizes) != 2 * format.rank() ||
      llvm::any_of(sizes, [](int64_t size) { return size < 0 || size > kMaxStep; }))
    node.refuse("needs two sizes for each axis in explicit_paddings");
  SmallVector<Margin, 5> margins;
  for (int64_t axis = 0; axis < format.rank(); ++axis)
    margins.push_back({sizes[2 * axis], sizes[2 * axis + 1]});
  for (const Margin &margin : {margins.front(), margins[format.channelAxis()]})
    if (!(margin.before + margin.after).is(0))
      node.refuse("cannot pad the batch or the channel");
  return SmallVector<Margin, 3>(format.spatial<Margin>(margins));
}

/// Pads just enough for one output in each stride; an odd element goes at the end.
static void padToSame(Window::Axis &axis) {
  axis.outputSize = asExtent(ceilDiv(axis.inputSize, axis.stride));
  Index needed = max((axis.outputSize - 1) * axis.stride + axis.span() - axis.inputSize, 0);
  // A single tap never leaves the image, which the algebra cannot see for an open size.
  if (!axis.taps.is(1))
    axis.padding = {needed / 2, needed - needed / 2};
}

static void fitInside(const Node &node, Window::Axis &axis) {
  Index padded = axis.padding.before + axis.inputSize + axis.padding.after;
  Index room = padded - axis.span() + axis.stride;
  // TensorFlow rounds toward zero here, so a window that is a little too large gives no output.
  node.require(room > -axis.stride, "a window of size {0} does not fit in an input of size {1}",
               {axis.span(), padded});
  axis.outputSize = asExtent(room / axis.stride);
}

Window::Window(const Node &node, const ImageFormat &format, Indices inputSizes, Indices taps,
               Indices strides) {
  if (!node.attr("padding"))
    node.refuse("lacks the attribute 'padding'");
  StringRef padding = node.choiceAttr("padding", {"VALID", "SAME", "EXPLICIT"});
  SmallVector<Margin, 3> margins(taps.size());
  if (padding == "EXPLICIT")
    margins = explicitPadding(node, format);
  StringRef gaps = node.attr("rates") ? "rates" : "dilations";
  Shape dilations = node.intsAttr(gaps).empty() ? Shape(taps.size(), 1) : format.stepsAttr(gaps);
  for (size_t number = 0; number < taps.size(); ++number) {
    node.require(taps[number] > 0, "its window is empty");
    Axis axis{inputSizes[number], taps[number], strides[number], dilations[number],
              margins[number]};
    if (padding == "SAME")
      padToSame(axis);
    else
      fitInside(node, axis);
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

Shape Window::mostCovers() const {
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
