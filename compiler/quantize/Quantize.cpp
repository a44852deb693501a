// A layer's input becomes bytes right where it is computed. Fusion then makes its producer write
// those, so all between two layers is float32, but only in registers.

#include "compiler/quantize/Quantize.h"

#include "compiler/plan/Fusion.h"
#include "compiler/quantize/Narrow.h"
#include "compiler/quantize/Probes.h"
#include "dialects/expr/Nests.h"
#include "dialects/host/Host.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/Calls.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// A name starts with the calls that lead to its node, each followed by '>'. A scope need not.
static bool isWithin(StringRef name, StringRef scope) {
  if (name.contains('>') && isWithin(name.split('>').second, scope))
    return true;
  return name.consume_front(scope) &&
         (name.empty() || name.starts_with("/") || name.starts_with(">") || scope.ends_with("/"));
}

static LogicalResult dropKeptLayers(ModuleOp module, ArrayRef<std::string> kept,
                                    LayersByName &layers) {
  for (StringRef scope : kept)
    if (llvm::none_of(layers.keys(), [&](StringRef name) { return isWithin(name, scope); }))
      return module.emitError()
             << "--keep-float: no layer to quantize is named '" << scope
             << "' or lies in that scope"
             << (layers.empty() ? "" : "; the first is '" + layers.front().first + "'").str();
  layers.remove_if([&](const auto &named) {
    return llvm::any_of(kept, [&](StringRef scope) { return isWithin(named.first, scope); });
  });
  return success();
}

namespace {

/// The input of one or more layers.
struct Activation {
  ByteGrid grid() const { return {convert(low, DType::Float32), convert(high, DType::Float32)}; }

  Tensor bytes;
  float low, high;
};

} // namespace

static bool addsTwoTensors(prim::MapOp map) {
  auto sum = prim::yieldOf(map.getEpilogue()).getValues()[0].getDefiningOp<arith::AddFOp>();
  return sum && llvm::all_of(sum->getOperands(), [&](Value term) {
           auto read = term.getDefiningOp<prim::ReadOp>();
           return read && product(shapeOf(read.getSource())).is(product(shapeOf(map)));
         });
}

/// If only residual additions still read the float32 tensor, they read the bytes instead. It is
/// then never stored.
static void readBytesInstead(const Activation &activation) {
  auto rounding = activation.bytes.value().getDefiningOp<prim::MapOp>();
  SmallVector<prim::ReadOp> reads = readsIn(rounding);
  if (reads.empty() || !reads.front().getSource().getDefiningOp<prim::Nest>())
    return;
  Value real = reads.pop_back_val().getSource();
  for (OpOperand *use : prim::usesThroughReshapes(real)) {
    auto read = dyn_cast<prim::ReadOp>(use->getOwner());
    auto reader = read ? dyn_cast<prim::MapOp>(read->getParentOp()) : nullptr;
    if (!reader || (reader != rounding && !addsTwoTensors(reader)))
      return;
    if (reader != rounding)
      reads.push_back(read);
  }
  for (prim::ReadOp read : reads) {
    BuildScope scope(read->getParentOp());
    read.getSourceMutable().assign(
        reshape(activation.grid().dequantize(activation.bytes), shapeOf(read.getSource())).value());
  }
}

/// Gives the layers that have a range their inputs as bytes.
static DenseMap<Operation *, size_t> quantizeInputs(const LayersByName &layers,
                                                    const QuantizeOptions &options,
                                                    SmallVectorImpl<Activation> &activations) {
  DenseMap<Value, size_t> numbers;
  DenseMap<Operation *, size_t> inputs;
  for (const auto &[name, named] : layers) {
    auto [low, high] = options.ranges.lookup(name);
    for (const Layer &layer : named) {
      Value input = low < high && std::isfinite(high - low) ? layer.input() : nullptr;
      if (!input)
        continue;
      auto [known, isNew] = numbers.try_emplace(input, activations.size());
      inputs[layer.nest] = known->second;
      if (!isNew)
        continue;
      OpBuilder after(input.getContext());
      after.setInsertionPointAfterValue(input);
      BuildScope scope(after, input.getLoc());
      Activation &activation = activations.emplace_back(Tensor(), low, high);
      activation.bytes = activation.grid().quantize(Tensor(input));
    }
  }
  return inputs;
}

static LogicalResult quantizeLayers(ModuleOp module, const LayersByName &layers,
                                    const QuantizeOptions &options, QuantizedLayers &result) {
  SmallVector<Activation, 0> activations;
  DenseMap<Operation *, size_t> inputs = quantizeInputs(layers, options, activations);
  for (const auto &[name, named] : layers) {
    if (llvm::any_of(named, [&](const Layer &layer) { return inputs.contains(layer.nest); }))
      ++result.withInt8Inputs;
    else if (options.mode == QuantizeMode::Int8 && llvm::any_of(named, std::mem_fn(&Layer::input)))
      result.withoutRange.push_back(name.str());
  }
  if (result.withInt8Inputs == 0 && !result.withoutRange.empty())
    return module.emitError("--calibrate gave no layer a range, since their inputs were empty, all "
                            "0 or not finite; give it inputs like those that the model will meet");
  for (const auto &named : layers.values()) {
    for (const Layer &layer : named) {
      BuildScope scope(layer.nest);
      std::optional<ByteTensor> input;
      if (auto found = inputs.find(layer.nest); found != inputs.end())
        input = {activations[found->second].bytes, activations[found->second].grid()};
      replaceNest(layer.nest, buildNarrowLayer(layer, options.mode, input ? &*input : nullptr));
    }
  }
  eraseDeadOps(module);
  llvm::for_each(activations, readBytesInstead);
  return success();
}

static LogicalResult quantize(ModuleOp module, const QuantizeOptions *options,
                              QuantizedLayers *result, EvaluatorFactory createEvaluator) {
  SmallVector<func::FuncOp> functions = host::entriesOf(module);
  llvm::erase_if(functions, [](func::FuncOp each) { return each->hasAttr(kPartialOfAttr); });
  if (options->probe != Probe::None && functions.size() > 1)
    return module.emitError("--calibrate feeds one signature; name just one with --signature");
  if (options->probe == Probe::StackedInBatch || options->probe == Probe::StackedInNewAxis) {
    probeStackedInputs(functions.front(), options->probe == Probe::StackedInBatch);
    return success();
  }

  LayersByName layers;
  for (const Layer &layer :
       findLayers(module, options->mode, *createEvaluator(module.getContext())))
    layers[layer.name()].push_back(layer);
  eraseDeadOps(module);
  if (failed(dropKeptLayers(module, options->keptFloat, layers)))
    return failure();
  result->names.assign(layers.keys().begin(), layers.keys().end());
  if (options->probe == Probe::OneLayer)
    probeLayers(functions.front(), layers, options->mode);
  else if (failed(quantizeLayers(module, layers, *options, *result)))
    return failure();
  eraseDeadOps(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createQuantize(const QuantizeOptions &options, QuantizedLayers &result,
                                            EvaluatorFactory createEvaluator) {
  return modulePass<quantize>("quantize", "Narrow the weights and inputs of float32 layers",
                              &options, &result, createEvaluator);
}
