#include "compiler/media/DescribeMedia.h"

#include "compiler/media/InferPixels.h"
#include "compiler/media/InferSampleRate.h"
#include "dialects/graph/ExpandConditionals.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tfaot;

static void describePixels(std::optional<PixelScale> scale, bool isStated, bool isBgr,
                           manifest::TensorT &tensor) {
  if (!scale && !isBgr)
    return;
  tensor.pixels = std::make_unique<manifest::PixelsT>();
  tensor.pixels->bgr = isBgr;
  tensor.pixels->is_stated = isStated;
  if (!scale)
    return;
  tensor.pixels->mean.assign(scale->mean.values, scale->mean.values + scale->mean.count);
  tensor.pixels->deviation.assign(scale->deviation.values,
                                  scale->deviation.values + scale->deviation.count);
}

/// Only a tensor of 8 or 16 bits with one scale counts. Others are plain integers to the user.
static void describeQuantization(Attribute attribute, manifest::TensorT &tensor) {
  using enum manifest::ElementType;
  auto quantization = dyn_cast_if_present<graph::QuantizationAttr>(attribute);
  if (!quantization || quantization.getScales().size() != 1 ||
      !llvm::is_contained({Int8, UInt8, Int16}, tensor.type))
    return;
  tensor.scale = quantization.getScales()[0];
  tensor.zero_point = static_cast<int32_t>(quantization.getZeroPoints()[0]);
}

static bool holdsFractions(const manifest::TensorT &tensor) {
  return isFloat(static_cast<DType>(tensor.type)) || tensor.scale > 0;
}

static bool canHold(const manifest::TensorT &tensor, const PixelScale &scale) {
  return !tensor.shape.empty() && (holdsFractions(tensor) || scale.keepsWhole());
}

/// The options apply to the images whose range the graph does not show. If there are none, --mean
/// and --std override the graph, since a model may have been trained on another range.
static llvm::Error describeInputPixels(const llvm::StringMap<graph::InputOp> &inputs,
                                       const PixelOptions &options,
                                       manifest::SignatureT &signature) {
  SmallVector<std::optional<PixelScale>> shown;
  bool hasUnknownImage = false;
  for (auto &tensor : signature.inputs) {
    graph::InputOp input = inputs.lookup(tensor->name);
    describeQuantization(input ? input.getQuantizationAttr() : nullptr, *tensor);
    shown.push_back(input ? inferInputPixels(input) : std::nullopt);
    hasUnknownImage |= !shown.back() && tensor->shape.size() > 2 && holdsFractions(*tensor);
  }
  std::optional<PixelScale> stated = options.statedScale();
  for (auto [tensor, own] : llvm::zip(signature.inputs, shown)) {
    bool isStated = stated && canHold(*tensor, *stated) && !(own && hasUnknownImage);
    if (isStated && own && options.range && !own->isCloseTo(options.range->scale()))
      return llvm::createStringError(
          llvm::formatv("--pixels is {0}, but the graph scales '{1}' itself, from another range; "
                        "leave the option out",
                        options.range->name, tensor->name));
    describePixels(isStated ? stated : own, isStated, options.isBgr, *tensor);
  }
  return llvm::Error::success();
}

static llvm::Error describeAudio(graph::InputOp input, const SampleRates &rates,
                                 const MediaOptions &options, manifest::TensorT &tensor) {
  uint32_t shown = rates.ofAudio.lookup(input);
  if (shown && options.sampleRate && shown != options.sampleRate)
    return llvm::createStringError(
        llvm::formatv("--sample-rate is {0}, but the graph takes '{1}' as audio of {2} Hz; leave "
                      "the option out",
                      options.sampleRate, tensor.name, shown));
  tensor.sample_rate = shown ? shown : options.sampleRate;
  tensor.is_rate_stated = !shown;
  tensor.is_sample_rate = tensor.shape.empty() && rates.inputs.contains(input);
  return llvm::Error::success();
}

/// What the user stated is about the input, so here the graph comes first.
static void describeOutput(graph::SignatureOp imported, size_t number, const PixelOptions &options,
                           manifest::TensorT &tensor) {
  if (ArrayAttr quantization = imported.getOutputQuantizationAttr())
    describeQuantization(quantization[number], tensor);
  if (ArrayAttr labels = imported.getOutputLabelsAttr())
    tensor.labels = cast<StringAttr>(labels[number]).str();
  const PixelRange *shown =
      inferOutputPixels(imported.getBody()->getTerminator()->getOperand(number));
  describePixels(shown ? shown->scale() : options.statedScale(), !shown, options.isBgr, tensor);
}

static llvm::Error describeSignature(graph::SignatureOp imported, const MediaOptions &options,
                                     manifest::SignatureT &signature) {
  graph::expandConditionals(imported);
  llvm::StringMap<graph::InputOp> inputs;
  for (auto input : imported.getOps<graph::InputOp>())
    inputs[input.getName()] = input;
  if (llvm::Error error = describeInputPixels(inputs, options.pixels, signature))
    return error;
  SampleRates rates = inferSampleRates(imported);
  for (auto &tensor : signature.inputs)
    if (graph::InputOp input = inputs.lookup(tensor->name))
      if (llvm::Error error = describeAudio(input, rates, options, *tensor))
        return error;

  llvm::StringMap<size_t> outputs;
  for (auto [number, name] :
       llvm::enumerate(imported.getOutputNames().getAsValueRange<StringAttr>()))
    outputs[name] = number;
  for (auto &tensor : signature.outputs)
    if (auto found = outputs.find(tensor->name); found != outputs.end())
      describeOutput(imported, found->second, options.pixels, *tensor);
  return llvm::Error::success();
}

llvm::Error tfaot::describeMedia(ModuleOp imported, const MediaOptions &options,
                                 manifest::ManifestT &manifest) {
  for (auto &signature : manifest.signatures)
    if (auto found = imported.lookupSymbol<graph::SignatureOp>(signature->name))
      if (llvm::Error error = describeSignature(found, options, *signature))
        return error;
  return llvm::Error::success();
}
