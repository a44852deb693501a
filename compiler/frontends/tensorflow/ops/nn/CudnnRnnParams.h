// Where cuDNN keeps the parameters of a recurrent network, in one vector.

#pragma once

#include "compiler/lowering/Node.h"

namespace tfaot {

/// All matrices come first, and then all biases. Both go layer by layer, forward before backward.
struct CudnnLayout {
  /// Where the parameters of one direction of one layer begin. A matrix has a row for each gate and
  /// unit, and there is a bias for the input and then one for the state.
  struct Cell {
    Index depth, inputWeights, stateWeights, projection, biases;
  };

  CudnnLayout(const Node &node, int64_t layers, const Index &units, const Index &inputSize);

  static int64_t directionsOf(const Node &node);
  Index rows() const { return gates * units; }
  /// An input that holds such a vector.
  const Tensor &parameters(const Node &node, size_t number) const;

  llvm::StringRef mode;
  int64_t gates, directions;
  bool projects;
  /// A cell puts out `width` numbers, which are its units unless it projects them.
  Index units, width, size;
  llvm::SmallVector<Cell, 0> cells;
};

} // namespace tfaot
