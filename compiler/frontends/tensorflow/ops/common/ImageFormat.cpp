#include "compiler/frontends/tensorflow/ops/common/ImageFormat.h"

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

WindowOptions ImageFormat::windowOptions(Shape strides) const {
  if (!node.attr("padding"))
    node.refuse("lacks the attribute 'padding'");
  StringRef padding = node.choiceAttr("padding", {"VALID", "SAME", "EXPLICIT"});
  WindowOptions options{.strides = std::move(strides),
                        .padding = padding == "SAME" ? Padding::Same : Padding::Valid};
  if (padding == "EXPLICIT") {
    options.padding = Padding::Explicit;
    options.margins = explicitPadding(node, *this);
  }
  StringRef name = node.attr("rates") ? "rates" : "dilations";
  options.dilations = node.intsAttr(name).empty() ? Shape(imageRank - 2, 1) : stepsAttr(name);
  return options;
}
