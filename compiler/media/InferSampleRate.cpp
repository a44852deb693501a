#include "compiler/media/InferSampleRate.h"

#include "compiler/media/GraphValues.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace tfaot;

using OpSet = llvm::SetVector<Operation *>;

/// Adds to `ops` all that read from them, as far as `passes` allows.
static OpSet followUsers(OpSet ops, function_ref<bool(Operation *)> passes = nullptr) {
  for (size_t next = 0; next < ops.size(); ++next)
    if (!passes || passes(ops[next]))
      ops.insert_range(ops[next]->getUsers());
  return ops;
}

/// Whether neighbouring samples stay neighbours, as they do when audio is cut into windows.
static bool keepsRate(Operation *op) {
  if (kindOf(op) == "StridedSlice" && op->getNumOperands() > 3)
    return llvm::all_of(evaluateChannels(op->getOperand(3)).value_or(PerChannel()),
                        [](double stride) { return stride == 1; });
  return isa<graph::InputOp>(op) || hasTrait(op, Trait::KeepsSampleRate);
}

/// All that is computed from a Fourier transform of the input's own samples.
static OpSet findSpectra(graph::InputOp input) {
  OpSet start, transforms;
  start.insert(input);
  for (Operation *op : followUsers(start, keepsRate))
    if (hasTrait(op, Trait::ComputesSpectrum))
      transforms.insert(op);
  return followUsers(transforms);
}

namespace {
/// An op that takes a spectrum, as its first operand, to the mel scale.
struct MelScale {
  Operation *op;
  Value rate;
};
} // namespace

/// tf.signal computes its matrix by plain ops, so only its name tells which constant is the rate.
static bool isRateOfMelMatrix(graph::NodeOp node) {
  auto location = dyn_cast<NameLoc>(node.getLoc());
  StringRef name = location ? location.getName().getValue() : "";
  name.consume_back("/x");
  return name.consume_back("/sample_rate") && name.contains("linear_to_mel_weight_matrix") &&
         node.getNumResults() == 1;
}

static SmallVector<MelScale> findMelScales(graph::SignatureOp signature) {
  auto isProduct = [](Operation *op) { return hasTrait(op, Trait::MultipliesMatrices); };
  SmallVector<MelScale> scales;
  for (auto node : signature.getOps<graph::NodeOp>()) {
    if (node.getKind() == "Mfcc" && node.getInputs().size() == 2)
      scales.push_back({node, node.getInputs()[1]});
    if (!isRateOfMelMatrix(node))
      continue;
    OpSet start;
    start.insert(node);
    for (Operation *op : followUsers(start, [&](Operation *op) { return !isProduct(op); }))
      if (isProduct(op))
        scales.push_back({op, node.getResult(0)});
  }
  return scales;
}

/// Returns 0 unless the scales that the input reaches agree on a constant.
static uint32_t findRate(graph::InputOp input, ArrayRef<MelScale> scales) {
  OpSet spectra = findSpectra(input);
  SmallVector<double> rates;
  for (const MelScale &scale : scales)
    if (spectra.contains(scale.op->getOperand(0).getDefiningOp()))
      rates.push_back(evaluateScalar(scale.rate).value_or(0));
  bool isShown = !rates.empty() && llvm::all_equal(rates) && rates[0] >= 1 && rates[0] < INT32_MAX;
  return isShown ? std::lround(rates[0]) : 0;
}

SampleRates tfaot::inferSampleRates(graph::SignatureOp signature) {
  SampleRates rates;
  SmallVector<MelScale> scales = findMelScales(signature);
  for (const MelScale &scale : scales)
    if (auto input = stripCopies(scale.rate).getDefiningOp<graph::InputOp>())
      rates.inputs.insert(input);
  for (auto input : signature.getOps<graph::InputOp>()) {
    if (input.getIsSampleRate())
      rates.inputs.insert(input);
    if (!scales.empty())
      rates.ofAudio[input] = findRate(input, scales);
  }
  return rates;
}
