#include "compiler/algorithms/Checks.h"

#include "compiler/lowering/HostValues.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// Far beyond any memory, and small enough that such sizes can be added without overflow.
constexpr double kMaxElements = 0x1p48;

Shape tfaot::unifyShapes(const Checker &checker, Indices a, Indices b, const Twine &what) {
  if (a.size() != b.size())
    checker.refuse(what + " must be equal, and are " + describe(a) + " and " + describe(b));
  Shape shape;
  for (auto [left, right] : llvm::zip_equal(a, b))
    shape.push_back(checker.unify(left, right, what));
  return shape;
}

void tfaot::requireAddressable(const Checker &checker, Indices factors) {
  Expr count = convert(1, DType::Float64);
  for (const Index &factor : factors)
    count = count * convert(max(factor, 1), DType::Float64);
  checker.require(count <= kMaxElements, "the sizes that it is given are too large");
}

Index tfaot::indexOnHost(const Tensor &x) { return Index::of(hostElements(x).front()); }

void tfaot::requireAll(const Checker &checker, Indices shape, function_ref<Expr(Indices)> holds,
                       const Twine &reason) {
  Tensor all = reduce(Combiner::Min, {}, product(shape),
                      [&](Indices, Indices k) { return holds(delinearize(k[0], shape)); });
  checker.require(hostElements(all).front(), reason);
}

Index tfaot::rowsNeeded(const Checker &checker, const Tensor &rows) {
  Tensor largest = reduce(Combiner::Max, {}, rows.size(), [&](Indices, Indices k) {
    return rows(delinearize(k[0], rows.shape()));
  });
  Index last = max(indexOnHost(largest), -1);
  requireAddressable(checker, last);
  return asExtent(last + 1);
}

void tfaot::requireInside(const Checker &checker, Indices place, const Tensor &dest) {
  checker.require(inBounds(place, dest.shape().take_front(place.size())),
                  "an index is out of range for the shape " + describe(dest.shape()));
}
