#include "compiler/algorithms/linalg/MatrixSquareRoot.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/linalg/Lu.h"
#include "compiler/algorithms/linalg/TriangularSolve.h"
#include "dialects/expr/Control.h"
#include "dialects/expr/Floats.h"

using namespace mlir;
using namespace tfaot;

/// At worst, for a singular matrix, each step gains one bit.
constexpr int kMaxRootSteps = 64;

/// y = -y z^-1 y, and then z += 2y. `scratch` is twice as wide. Returns the largest magnitude in y.
static Expr reduceCyclically(const WorkMatrix &y, const WorkMatrix &z, const WorkMatrix &scratch,
                             const Expr &zero) {
  const Index &n = y.rows;
  forEach({n, n}, {}, [&](Indices i, Carried) {
    scratch.set(i[0], i[1], z(i[0], i[1]));
    scratch.set(i[0], n + i[1], y(i[0], i[1]));
    return Exprs();
  });
  eliminateRows(scratch, [](const Index &, const Index &) {});
  forRange(n, 2 * n,
           [&](const Index &column) { Triangle{scratch, n, false}.solve(scratch, column); });
  forEach({n, n}, {}, [&](Indices i, Carried) {
    scratch.set(i[0], i[1], -dotProduct(zero, 0, n, [&](const Index &k) {
                  Expr left = y(i[0], k);
                  return std::pair(left, scratch(k, n + i[1]));
                }));
    return Exprs();
  });
  return forEach({n, n}, zero, [&](Indices i, Carried largest) {
    Expr element = scratch(i[0], i[1]);
    y.set(i[0], i[1], element);
    z.set(i[0], i[1], z(i[0], i[1]) + 2 * element);
    return Exprs{max(largest[0], abs(element))};
  })[0];
}

/// Meini's iteration: from y = 1 - a and z = 2 (1 + a), z tends to four times the principal root.
/// Where there is none it does not converge.
Tensor tfaot::matrixSquareRoot(const Tensor &a) {
  Indices batch = batchOf(a);
  const Index &n = a.dim(-1);
  Tensor scales = scalesOf(a);
  Tensor one = identities(batch, n, n, a.dtype());
  auto scaled = [&](Indices i) { return a(i) / scales(i.drop_back(2)); };
  auto iterate = [&](ArrayRef<WorkMatrix> work) {
    Expr zero = convert(0, a.dtype());
    double settled = elementary::Format(zero).epsilon();
    Exprs last = whileLoop(
        {zero + 1, convert(kMaxRootSteps, DType::Int32)},
        [&](Carried state) { return (state[0] > settled) & (state[1] > 0); },
        [&](Carried state) {
          return Exprs{reduceCyclically(work[0], work[1], work[2], zero), state[1] - 1};
        });
    Expr factor = apply<math::SqrtOp>(scales(work[3].batch)) / 4;
    work[3].set(0, 0, select(last[0] <= settled, factor, NAN));
  };
  SmallVector<Tensor> results =
      forEachMatrix({map(a.shape(), [&](Indices i) { return one(i) - scaled(i); }),
                     map(a.shape(), [&](Indices i) { return 2 * (one(i) + scaled(i)); }),
                     emptyTensor(joined(batch, n, 2 * n), a.dtype()),
                     emptyTensor(joined(batch, {1, 1}), a.dtype())},
                    iterate);
  Tensor factors = reshape(results[3], batch);
  return map(a.shape(), [&](Indices i) { return results[1](i) * factors(i.drop_back(2)); });
}
