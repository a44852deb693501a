// What recurrent operators share. A sequence is [time, batch, features], and a state is [batch,
// units].

#pragma once

#include "compiler/frontends/tflite/operators/Operands.h"
#include "compiler/lowering/Repeat.h"

namespace tfaot::tflite {

/// One direction of a recurrent layer, which knows its inputs for all times.
class Cell {
public:
  virtual ~Cell() = default;
  /// The first state is also the output.
  virtual Tensors step(const Index &time, llvm::ArrayRef<Tensor> states) const = 0;
};

struct RecurrentInputs {
  /// [time, batch, features].
  Tensor main;
  /// A second input with weights of its own, if it exists.
  Tensor auxiliary;
  bool isBackward = false;
};

/// Gives the output for each time.
using Direction = llvm::function_ref<Tensor(const RecurrentInputs &)>;

/// Runs a cell over the inputs. Its states are the node's variables `stateInputs`, with `sizes`
/// units.
Tensor runCell(const Node &node, const Cell &cell, const RecurrentInputs &inputs,
               llvm::ArrayRef<size_t> stateInputs, Indices sizes);

/// For an operator whose input 0 is one time's.
Results oneStep(const Node &node, Direction direction);
Results forwardOnly(const Node &node, Direction direction);
/// Where `auxiliary` has no weights, it is the input of the backward direction.
Results bothWays(const Node &node, size_t auxiliary, bool hasAuxiliaryWeights, Direction direction);

} // namespace tfaot::tflite
