// Tracing small tensors as scalars. A graph does its shape arithmetic with ordinary ops; here their
// primitives are evaluated element by element, so no op needs a second, scalar form.

#pragma once

#include "compiler/constants/Evaluator.h"
#include "dialects/expr/Tensor.h"

namespace tfaot {

/// While it lives, this thread's lowerings compute what they need of constants with `evaluator`.
class EvaluatorScope {
public:
  explicit EvaluatorScope(std::unique_ptr<Evaluator> evaluator);
  EvaluatorScope(const EvaluatorScope &) = delete;
  EvaluatorScope &operator=(const EvaluatorScope &) = delete;
  ~EvaluatorScope();

private:
  std::unique_ptr<Evaluator> evaluator;
};

/// Whether its shape is fixed and small enough for `hostElements`.
bool fitsOnHost(const Tensor &tensor);

/// Whether it fits, and follows from constants and shapes without waiting for a device.
bool isKnownOnHost(const Tensor &tensor);

/// Its elements in row-major order: traced or computed now if that is easy, and otherwise read from
/// the device.
Exprs hostElements(const Tensor &tensor);

/// The same tensor, as a constant if it is computed from constants alone, in however many steps.
Tensor evaluateIfConstant(const Tensor &tensor);

/// The same tensor, remade from host scalars if it holds integers or bools that are known there.
Tensor moveToHost(const Tensor &tensor);

} // namespace tfaot
