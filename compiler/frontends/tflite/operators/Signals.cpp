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

static const OpFamily signalOperators([](OpTable &ops) {
  ops.add("tfl.AudioSpectrogram", audioSpectrogram).delegates();
  ops.add("tfl.Mfcc", mfcc).delegates();
  addEquivalent(ops, "tfl.RFFT2D", "RFFT2D", OnQuantized::Refuses,
                [](const Node &node) -> SmallVector<NamedAttribute> {
                  return {typeAttribute("Treal", DType::Float32),
                          typeAttribute("Tcomplex", resultType(node))};
                });
});

} // namespace tfaot::tflite
