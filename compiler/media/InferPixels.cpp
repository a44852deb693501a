#include "compiler/media/InferPixels.h"

#include "compiler/media/GraphValues.h"

using namespace mlir;
using namespace tfaot;

/// Allows for constants in bfloat16, and for 128 in the place of 127.5.
static bool isNear(double value, double wanted) {
  return std::abs(value - wanted) <= 0.005 * std::max(std::abs(wanted), 1.0);
}

namespace {

/// What has been done to an input on the way to some edge.
struct PixelPath {
  bool operator==(const PixelPath &) const = default;

  Normalization normalization;
  /// Whether its channels may have been put in another order.
  bool mayBeReordered = false;
};

/// Follows an input along every path. Each must reach a normalization that is in use for just one
/// range of pixels, before it reaches an op that does more than scale and move them.
class InputRangeFinder {
public:
  const PixelRange *find(Value input) {
    reach(input, {});
    while (!worklist.empty()) {
      Value value = worklist.pop_back_val();
      for (OpOperand &use : value.getUses())
        if (!follow(use, paths.lookup(value)))
          return nullptr;
    }
    return range;
  }

private:
  bool reach(Value value, const PixelPath &path) {
    auto [entry, isNew] = paths.try_emplace(value, path);
    if (isNew)
      worklist.push_back(value);
    return entry->second == path;
  }

  bool follow(OpOperand &use, PixelPath path) {
    auto node = dyn_cast<graph::NodeOp>(use.getOwner());
    if (!node)
      return isa<graph::YieldOp>(use.getOwner());
    StringRef kind = node.getKind();
    size_t position = use.getOperandNumber();
    if (position >= node.getInputs().size() || hasTrait(kind, Trait::ReadsOnlyShape))
      return true;
    bool mayReorder = hasTrait(kind, Trait::MayReorderChannels);
    path.mayBeReordered |= mayReorder;
    if (mayReorder || (hasTrait(kind, Trait::KeepsPixels) && position == 0))
      return llvm::all_of(node.getResults(), [&](Value result) { return reach(result, path); });
    return node.getInputs().size() == 2 && node.getNumResults() == 1 &&
           followArithmetic(node, position, path);
  }

  bool followArithmetic(graph::NodeOp node, size_t position, PixelPath path) {
    std::optional<PerChannel> constant = evaluateChannels(node.getInputs()[1 - position]);
    std::optional<Normalization> next =
        constant ? path.normalization.then(node.getKind(), *constant, 1 - position) : std::nullopt;
    if (!next)
      return false;
    path.normalization = *next;
    for (const PixelRange &candidate : pixelRanges)
      if (isUsualFor(candidate, path.normalization))
        return !hidesBgr(path) && llvm::is_contained<const PixelRange *>(
                                      {nullptr, &candidate}, std::exchange(range, &candidate));
    return reach(node.getResult(0), path);
  }

  static bool isUsualFor(const PixelRange &range, const Normalization &normalization) {
    PixelScale given = range.scale();
    return llvm::all_of(llvm::seq(normalization.channels()), [&](size_t channel) {
      double mean = normalization.mean(channel), deviation = normalization.deviation(channel);
      if (isNear(mean, 0) && isNear(deviation, 1))
        return false;
      // From here on, they are those of pixels from 0 to 255.
      mean = given.mean[0] + mean * given.deviation[0];
      deviation *= given.deviation[0];
      bool dividesByWhite = isNear(mean, 0) && isNear(deviation, 255);
      bool dividesByGrey = isNear(mean, 0) && isNear(deviation, 127.5) && given.keepsWhole();
      bool centres = isNear(mean, 127.5) && isNear(deviation, 127.5);
      // The mean colour of a set of photos, as Caffe's models subtract it.
      bool subtractsMean = mean > 90 && mean < 160 && isNear(deviation, 1);
      bool subtractsImageNet = normalization.channels() == 3 &&
                               llvm::any_of(ArrayRef{0.485, 0.456, 0.406}, [&](double fraction) {
                                 return isNear(mean, 255 * fraction);
                               });
      return dividesByWhite || dividesByGrey || centres || subtractsMean || subtractsImageNet;
    });
  }

  /// Photos have less blue than red. If the means say otherwise and the graph has not swapped the
  /// channels, the model may take blue first, and its user must say so.
  static bool hidesBgr(const PixelPath &path) {
    const Normalization &normalization = path.normalization;
    return !path.mayBeReordered && normalization.channels() == 3 &&
           normalization.mean(0) < normalization.mean(2);
  }

  DenseMap<Value, PixelPath> paths;
  SmallVector<Value> worklist;
  const PixelRange *range = nullptr;
};

struct Bounds {
  double low = -INFINITY, high = INFINITY;
};

} // namespace

static ChannelValues channelValuesOf(ArrayRef<double> numbers) {
  ChannelValues list{numbers.size()};
  llvm::copy(numbers, list.values);
  return list;
}

/// Calibration has fitted the range of the bytes to the numbers that the model takes.
static const PixelRange *rangeOfBytes(graph::QuantizationAttr quantization, DType dtype) {
  if (!quantization || !llvm::is_contained({DType::Int8, DType::UInt8}, dtype))
    return nullptr;
  int64_t zeroPoint = quantization.getZeroPoints()[0] - (isUnsigned(dtype) ? 0 : INT8_MIN);
  PixelScale bytes = pixelScaleOfBytes(quantization.getScales()[0], static_cast<double>(zeroPoint));
  const PixelRange *found = llvm::find_if(
      pixelRanges, [&](const PixelRange &range) { return range.scale().givesPixelsOf(bytes); });
  return found == std::end(pixelRanges) ? nullptr : found;
}

/// Of a quantized input, or of a float one that is quantized at once.
static const PixelRange *quantizedRangeOf(graph::InputOp input) {
  if (input.getQuantizationAttr() || !input->hasOneUse())
    return rangeOfBytes(input.getQuantizationAttr(), input.getDtype());
  auto user = dyn_cast<graph::NodeOp>(*input->user_begin());
  auto results = user ? user.getAttrs().getAs<ArrayAttr>(kOutputQuantizationAttr) : nullptr;
  if (!results || user.getInputs().size() != 1)
    return nullptr;
  return rangeOfBytes(dyn_cast<graph::QuantizationAttr>(results[0]),
                      cast<DTypeAttr>(user.getDtypesAttr()[0]).getValue());
}

std::optional<PixelScale> tfaot::inferInputPixels(graph::InputOp input) {
  if (auto mean = input.getPixelMeanAttr())
    return PixelScale{channelValuesOf(mean), channelValuesOf(input.getPixelDeviationAttr())};
  if (const PixelRange *quantized = quantizedRangeOf(input))
    return quantized->scale();
  const PixelRange *range = InputRangeFinder().find(input);
  if (!range || !(isFloat(input.getDtype()) || range->scale().keepsWhole()))
    return std::nullopt;
  return range->scale();
}

/// The bounds of `op`'s result, if its operand at `position` is `constant`.
static Bounds boundWith(StringRef op, Bounds operand, double constant, size_t position) {
  if (op == "Maximum")
    return {std::max(operand.low, constant), std::max(operand.high, constant)};
  if (op == "Minimum")
    return {std::min(operand.low, constant), std::min(operand.high, constant)};
  std::optional<Normalization> affine = Normalization().then(op, {constant}, position);
  auto apply = [&](double x) { return (x - affine->mean(0)) / affine->deviation(0); };
  return affine ? Bounds{apply(operand.low), apply(operand.high)} : Bounds();
}

static Bounds boundsOf(Value value, int depth) {
  auto node = value.getDefiningOp<graph::NodeOp>();
  if (!node || node.getInputs().empty() || depth == 0)
    return {};
  StringRef kind = node.getKind();
  OperandRange inputs = node.getInputs();
  if (hasTrait(kind, Trait::HasUnitRange))
    return {0, 1};
  if (kind == "Tanh")
    return {-1, 1};
  if (hasTrait(kind, Trait::KeepsPixels) || hasTrait(kind, Trait::KeepsRange))
    return boundsOf(inputs[0], depth - 1);
  if (kind == "Relu")
    return boundWith("Maximum", boundsOf(inputs[0], depth - 1), 0, 1);
  if (kind == "ClipByValue" && inputs.size() == 3)
    return {evaluateScalar(inputs[1]).value_or(-INFINITY),
            evaluateScalar(inputs[2]).value_or(INFINITY)};
  for (size_t position : {1, 0})
    if (inputs.size() == 2)
      if (std::optional<double> constant = evaluateScalar(inputs[position]))
        return boundWith(kind, boundsOf(inputs[1 - position], depth - 1), *constant, position);
  return {};
}

const PixelRange *tfaot::inferOutputPixels(Value output) {
  constexpr int kMaxDepth = 32;
  Bounds bounds = boundsOf(output, kMaxDepth);
  for (const PixelRange &range : pixelRanges)
    if (isNear(bounds.low, range.black) && isNear(bounds.high, range.white))
      return &range;
  return nullptr;
}
