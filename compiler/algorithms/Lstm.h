// What recurrent networks share. A state is [batch, units], and time is the first axis of a
// sequence.

#pragma once

#include "dialects/expr/Tensor.h"

namespace tfaot {

/// `sequence`, with `values` at one time.
Tensor withStep(const Tensor &sequence, const Index &time, const Tensor &values);

/// The formulas of an LSTM, for states with any number of axes before their units.
struct Lstm {
  /// In the order of TensorFlow's outputs.
  struct Step {
    Tensor input, state, forget, output, candidate, tanhState, h;
  };

  /// `sums` gives what flows into the gates, which lie side by side along the last axis.
  Step step(llvm::function_ref<Expr(Indices)> sums, const Tensor &previous) const;

  /// The input gate is first and the output gate last.
  bool hasForgetGateSecond = true;
  double forgetBias = 0;
  /// Bounds the state, if it is positive.
  double limit = 0;
  /// The weights of the peepholes, if they exist.
  Tensor inputPeephole, forgetPeephole, outputPeephole;
};

} // namespace tfaot
