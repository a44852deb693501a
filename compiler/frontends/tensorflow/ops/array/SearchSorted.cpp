// Finding which interval each value lies in.

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/Sort.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results searchSorted(const Node &node, bool passesEquals) {
  const Tensor &sorted = typedInput(node, 0, Takes::Numbers, /*rank=*/2);
  const Tensor &values = node.input(1, /*rank=*/2);
  node.requireSameType(sorted, values);
  node.unify(sorted.dim(0), values.dim(0), "the numbers of rows of its inputs");
  DType dtype = integerTypeAttr(node, "out_type");
  Tensor places = partitionPoints(values.shape(), sorted.dim(1), [&](Indices i, const Index &k) {
    Expr element = sorted({i[0], k});
    return passesEquals ? !(values(i) < element) : element < values(i);
  });
  return mapUnary(places, [&](Expr place) { return convert(place, dtype); });
}

static Results bucketize(const Node &node) {
  const Tensor &x = typedInput(node, 0, Takes::Numbers);
  auto listed = dyn_cast_if_present<ArrayAttr>(node.attr("boundaries"));
  if (!listed || !llvm::all_of(listed, llvm::IsaPred<FloatAttr>))
    node.refuse("needs floats in the attribute 'boundaries'");
  auto numbers = llvm::map_to_vector(listed.getAsValueRange<FloatAttr>(),
                                     [](const APFloat &number) { return number.convertToFloat(); });
  if (!llvm::is_sorted(numbers))
    node.refuse("its boundaries are out of order");
  auto type = tensorType(Index(numbers.size()), builder().getF32Type());
  Tensor bounds = constantTensor(DenseElementsAttr::get(type, ArrayRef(numbers)), DType::Float32);
  DType common = x.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
  Tensor buckets = partitionPoints(x.shape(), bounds.dim(0), [&](Indices i, const Index &k) {
    Expr value = convert(x(i), common);
    return !(value < convert(bounds(k), common));
  });
  return mapUnary(buckets, [](Expr bucket) { return convert(bucket, DType::Int32); });
}

static const OpFamily searchSortedOps([](OpTable &ops) {
  for (bool isUpper : {false, true})
    ops.add(isUpper ? "UpperBound" : "LowerBound",
            [=](const Node &node) { return searchSorted(node, isUpper); })
        .needsRank(0, 2)
        .needsRank(1, 2);
  ops.add("Bucketize", bucketize).keepsRank();
});
