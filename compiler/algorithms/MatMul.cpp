#include "compiler/algorithms/MatMul.h"

#include "compiler/algorithms/Axes.h"

using namespace mlir;
using namespace tfaot;

Tensor tfaot::timesMatrix(const Tensor &x, const Tensor &matrix) {
  return contract(joined(x.shape().drop_back(), matrix.dim(1)), matrix.dim(0),
                  [&](Indices i, Indices k) {
                    return std::pair{x(joined(i.drop_back(), k)), matrix({k[0], i.back()})};
                  });
}

Tensor tfaot::plusBias(const Tensor &x, const Tensor &bias) {
  return map(x.shape(), [&](Indices i) { return x(i) + bias(i.back()); });
}
