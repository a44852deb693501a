#include "compiler/frontends/tensorflow/ops/common/Inputs.h"

#include "compiler/algorithms/Checks.h"
#include "compiler/lowering/Encoding.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

static bool isInteger(DType dtype) { return !isFloat(dtype) && dtype != DType::Bool; }

const Tensor &tfaot::typedInput(const Node &node, size_t number, Takes takes) {
  const Tensor &tensor = node.input(number);
  DType dtype = tensor.dtype();
  auto demand = [&](Takes kind, bool holds, StringRef what) {
    if (takes == kind && !holds)
      node.refuse(formatv("input {0} is {1}, and must hold {2}", number, dtype, what));
  };
  demand(Takes::Numbers, dtype != DType::Bool, "numbers");
  demand(Takes::Floats, isFloat(dtype), "floating-point numbers");
  demand(Takes::Integers, isInteger(dtype), "integers");
  demand(Takes::Bools, dtype == DType::Bool, "bools");
  return tensor;
}

const Tensor &tfaot::typedInput(const Node &node, size_t number, Takes takes, int64_t rank) {
  typedInput(node, number, takes);
  return node.input(number, rank);
}

const Tensor &tfaot::inputOfRankAtLeast(const Node &node, size_t number, int64_t rank,
                                        Takes takes) {
  const Tensor &tensor = typedInput(node, number, takes);
  if (tensor.rank() < rank)
    node.refuse(formatv("input {0} has shape {1}, and must have rank {2} or more", number,
                        describe(tensor.shape()), rank));
  return tensor;
}

Tensor tfaot::scalarInput(const Node &node, size_t number) {
  const Tensor &tensor = node.input(number);
  node.unify(tensor.size(), 1, formatv("the size of input {0} and a scalar's", number));
  return reshape(tensor, {});
}

Shape tfaot::countedIndices(const Node &node, size_t number, int64_t count) {
  Shape values = node.indices(number);
  if (std::ssize(values) != count)
    node.refuse(
        formatv("input {0} has {1} elements, and must have {2}", number, values.size(), count));
  return values;
}

Shape tfaot::sizesInput(const Node &node, size_t number) {
  Shape sizes = node.indices(number);
  for (Index &size : sizes) {
    node.require(size >= 0, "input " + Twine(number) + " must not be negative, and holds {0}",
                 size);
    requireAddressable(node, size);
    size = asExtent(size);
  }
  return sizes;
}

SmallVector<Margin, 4> tfaot::marginsInput(const Node &node, size_t number, int64_t count) {
  unifyShapes(node, node.input(number).shape(), {count, 2},
              formatv("the shape of input {0} and [{1},2]", number, count));
  Shape sizes = sizesInput(node, number);
  SmallVector<Margin, 4> margins;
  for (int64_t axis = 0; axis < count; ++axis)
    margins.push_back({sizes[2 * axis], sizes[2 * axis + 1]});
  return margins;
}

SmallVector<bool> tfaot::axisSetInput(const Node &node, size_t number, int64_t rank) {
  SmallVector<bool> isListed(rank, false);
  for (int64_t axis : node.integers(number))
    if (std::exchange(isListed[node.axis(axis, rank)], true))
      node.refuse(formatv("lists axis {0} twice", axis));
  return isListed;
}

DType tfaot::integerTypeAttr(const Node &node, StringRef name, std::optional<DType> fallback) {
  DType dtype = node.typeAttr(name, fallback);
  if (!isInteger(dtype))
    node.refuse(formatv("has {0}={1}, which must be an integer type", name, dtype));
  return dtype;
}

Index tfaot::sizeOrRest(const Node &node, const Index &size, const Index &rest) {
  node.require(size >= -1, "cannot take a part of size {0}", size);
  return max(size, 0) + oneIfNegative(size) * rest;
}

const Tensor &tfaot::lengthsInput(const Node &node, size_t number, const Index &steps,
                                  const Index &batch) {
  const Tensor &lengths = typedInput(node, number, Takes::Integers, /*rank=*/1);
  node.unify(batch, lengths.dim(0), "the numbers of sequences and of lengths");
  requireAll(
      node, batch, [&](Indices i) { return inBounds(Index::of(lengths(i)), steps + 1); },
      "a sequence's length is negative, or more than its input has steps");
  return lengths;
}

Expr tfaot::lowestFinite(const Node &node, DType computed) {
  if (isFloat(computed))
    return -highestFinite(node, computed);
  return lowest(storageType(computed, builder().getContext()), isUnsigned(computed));
}

Expr tfaot::highestFinite(const Node &node, DType computed) {
  if (!isFloat(computed))
    return highest(storageType(computed, builder().getContext()), isUnsigned(computed));
  DType declared = node.declaredType("T", computed);
  auto type =
      cast<FloatType>(storageType(isHalf(declared) ? declared : computed, builder().getContext()));
  return convert(APFloat::getLargest(type.getFloatSemantics()).convertToDouble(), computed);
}
