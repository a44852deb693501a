// Operators for sound and its spectra.

#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tflite/operators/Delegate.h"
#include "compiler/frontends/tflite/operators/Options.h"

using namespace mlir;

namespace tfaot::tflite {

static Results audioSpectrogram(const Node &node) {
  return delegate(
      withMapOptions(node, {.integers = {"window_size", "stride"}, .bools = {"magnitude_squared"}}),
      "AudioSpectrogram", inputsOf(node));
}

static Results mfcc(const Node &node) {
  return delegate(
      withMapOptions(node, {.integers = {"filterbank_channel_count", "dct_coefficient_count"},
                            .floats = {"lower_frequency_limit", "upper_frequency_limit"}}),
      "Mfcc", {node.edge(0), scalarInput(node, 1)});
}

/// Unlike TensorFlow's, it pads a short input with zeros.
static Results realFft2D(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 2, Takes::Floats);
  countedIndices(node, 1, 2);
  Tensor padded = map(joined(x.shape().drop_back(2), sizesInput(node, 1)),
                      [&](Indices i) { return x.readPadded(i, 0); });
  return delegate(
      node, "RFFT2D", {padded, node.edge(1)},
      {typeAttribute("Treal", DType::Float32), typeAttribute("Tcomplex", resultType(node))});
}

static const OpFamily signalOperators([](OpTable &ops) {
  ops.add("tfl.AudioSpectrogram", audioSpectrogram).delegates();
  ops.add("tfl.Mfcc", mfcc).delegates();
  ops.add("tfl.RFFT2D", realFft2D).delegates();
});

} // namespace tfaot::tflite
