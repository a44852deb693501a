// Ops that take regular parts of a tensor.

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/Variables.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

/// `size`, or `rest` where that is -1.
static Index sizeOrRest(const Node &node, const Index &size, const Index &rest) {
  node.require(size >= -1, "cannot take a part of size {0}", size);
  return max(size, 0) + oneIfNegative(size) * rest;
}

static Results slice(const Node &node) {
  const Tensor &x = node.input(0);
  Shape begins = countedIndices(node, 1, x.rank());
  Shape shape = countedIndices(node, 2, x.rank());
  for (auto [begin, size, whole] : llvm::zip_equal(begins, shape, x.shape())) {
    node.require((begin >= 0) & (begin <= whole), "begins at {0} in an axis of size {1}",
                 {begin, whole});
    size = sizeOrRest(node, size, whole - begin);
    node.require(size <= whole - begin, "takes {0} elements where {1} are left",
                 {size, whole - begin});
  }
  return map(shape, [&](Indices i) {
    Shape source;
    for (auto [begin, index] : llvm::zip_equal(begins, i))
      source.push_back(begin + index);
    return x(source);
  });
}

namespace {

/// Python's `x[...]`, gathered entry by entry.
class Subscript {
public:
  Subscript(const Node &node, Indices whole) : node(node), whole(whole) {}

  void addNewAxis() { shape.push_back(1); }

  void addWholeAxes(int64_t count) {
    for (int64_t axis = 0; axis < count; ++axis)
      addRange({}, {}, 1);
  }

  void addPosition(const Index &position) {
    const Index &size = nextSize();
    Index at = wrapped(position, size);
    node.require(inBounds(at, size), "index {0} is out of range for size {1}", {position, size});
    walks.push_back({at, 0, 0});
  }

  /// A backward range is a forward one along the mirrored axis.
  void addRange(const std::optional<Index> &begin, const std::optional<Index> &end, int64_t step) {
    const Index &size = nextSize();
    auto forward = [&](const Index &position) { return step > 0 ? position : size - 1 - position; };
    Index first = begin ? max(forward(wrapped(*begin, size)), 0) : Index(0);
    Index last = end ? max(min(forward(wrapped(*end, size)), size), 0) : size;
    walks.push_back({forward(first), step, shape.size()});
    shape.push_back((last - first - 1) / (step > 0 ? Index(step) : -Index(step)) + 1);
  }

  int64_t axesLeft() const { return std::ssize(whole) - std::ssize(walks); }

  Indices partShape() const { return shape; }

  /// Where an element of the part lies in the whole.
  Shape placeOf(Indices i) const {
    return llvm::map_to_vector<4>(walks, [&](const Walk &walk) {
      return walk.step == 0 ? walk.first : walk.first + walk.step * i[walk.resultAxis];
    });
  }

private:
  /// How one axis of `x` is read. With a step of 0 it has no axis in the result.
  struct Walk {
    Index first;
    int64_t step;
    size_t resultAxis;
  };

  static Index wrapped(const Index &position, const Index &size) {
    return position + oneIfNegative(position) * size;
  }

  const Index &nextSize() const {
    if (axesLeft() == 0)
      node.refuse("has more subscripts than the shape " + describe(whole) + " has axes");
    return whole[walks.size()];
  }

  const Node &node;
  Shape whole;
  SmallVector<Walk, 4> walks;
  Shape shape;
};

} // namespace

static Subscript subscriptOf(const Node &node, Indices whole) {
  SmallVector<int64_t> steps = node.integers(3);
  int64_t count = std::ssize(steps);
  Shape begins = countedIndices(node, 1, count);
  Shape ends = countedIndices(node, 2, count);
  auto has = [&](StringRef mask, int64_t entry) {
    return (node.intAttr(mask, 0) >> entry & 1) != 0;
  };
  auto takesAnAxis = [&](int64_t entry) { return !has("new_axis_mask", entry); };
  if (llvm::popcount(static_cast<uint64_t>(node.intAttr("ellipsis_mask", 0))) > 1)
    node.refuse("has more than one ellipsis");

  Subscript subscript(node, whole);
  for (int64_t entry = 0; entry < count; ++entry) {
    auto unless = [&](StringRef mask, const Index &bound) {
      return has(mask, entry) ? std::nullopt : std::optional(bound);
    };
    bool shrinks = has("shrink_axis_mask", entry);
    if (has("ellipsis_mask", entry))
      subscript.addWholeAxes(subscript.axesLeft() -
                             llvm::count_if(llvm::seq(entry + 1, count), takesAnAxis));
    else if (!takesAnAxis(entry))
      subscript.addNewAxis();
    else if (steps[entry] == 0 || (shrinks && steps[entry] < 0))
      node.refuse(formatv("cannot have a stride of {0} in subscript {1}", steps[entry], entry));
    else if (shrinks)
      subscript.addPosition(begins[entry]);
    else
      subscript.addRange(unless("begin_mask", begins[entry]), unless("end_mask", ends[entry]),
                         steps[entry]);
  }
  subscript.addWholeAxes(subscript.axesLeft());
  return subscript;
}

static Results stridedSlice(const Node &node) {
  const Tensor &x = node.input(0);
  Subscript subscript = subscriptOf(node, x.shape());
  return map(subscript.partShape(), [&](Indices i) { return x(subscript.placeOf(i)); });
}

static Results stridedSliceGrad(const Node &node) {
  const Tensor &dy = node.input(4);
  Shape whole = sizesInput(node, 0);
  requireAddressable(node, whole);
  Subscript subscript = subscriptOf(node, whole);
  Shape part = unifyShapes(node, dy.shape(), subscript.partShape(),
                           "the dimensions of the gradient and of the slice");
  return mapInto(filled(whole, 0, dy.dtype()), part,
                 [&](Indices i) { return Placed{dy(i), subscript.placeOf(i)}; });
}

/// Python's `x[...] = value`, which broadcasts.
static Tensor withSliceReplaced(const Node &node) {
  const Tensor &x = node.input(0);
  const Tensor &value = node.input(4);
  node.requireSameType(x, value);
  Subscript subscript = subscriptOf(node, x.shape());
  Indices part = subscript.partShape();
  unifyShapes(node, part, broadcastShapes(node, part, value.shape()),
              "the shape of the slice and what its value broadcasts it to");
  return mapInto(x, part, [&](Indices i) {
    return Placed{readBroadcast(value, part, i), subscript.placeOf(i)};
  });
}

/// Those of `count` outputs that are used.
static Results makeParts(const Node &node, int64_t count, function_ref<Tensor(int64_t)> part) {
  Results parts;
  for (int64_t number = 0; number < count && parts.size() < node.usedOutputCount(); ++number)
    parts.emplace_back(part(number));
  return parts;
}

static Results splitEvenly(const Node &node) {
  const Tensor &x = node.input(1);
  int64_t axis = node.axis(node.integer(0), x.rank());
  int64_t count = node.intAttr("num_split");
  node.require(boolean(count > 0) & (x.dim(axis) % count == 0),
               "cannot split size {0} into {1} equal parts", {x.dim(axis), count});
  Index size = x.dim(axis) / count;
  return makeParts(node, count, [&](int64_t part) { return sliced(x, axis, part * size, size); });
}

static Results splitBySizes(const Node &node) {
  const Tensor &x = node.input(0);
  int64_t axis = node.axis(node.integer(2), x.rank());
  Shape sizes = countedIndices(node, 1, node.intAttr("num_split"));
  Index rest = x.dim(axis);
  Index wildcards = 0;
  for (const Index &size : sizes) {
    node.require(size <= rest, "takes {0} elements where {1} are left", {size, rest});
    rest = rest - max(size, 0);
    wildcards += oneIfNegative(size);
  }
  node.require(wildcards <= 1, "only one size may be -1, and {0} are", wildcards);

  Shape begins{0};
  for (Index &size : sizes) {
    size = sizeOrRest(node, size, rest);
    begins.push_back(begins.back() + size);
  }
  node.unify(begins.back(), x.dim(axis), "the sum of the parts and the size of the axis");
  return makeParts(node, std::ssize(sizes),
                   [&](int64_t part) { return sliced(x, axis, begins[part], sizes[part]); });
}

static Results unpack(const Node &node) {
  const Tensor &x = node.input(0);
  int64_t axis = node.axis(node.intAttr("axis", 0), x.rank());
  int64_t count = node.intAttr("num");
  node.unify(x.dim(axis), count, "the size of the axis and the number of outputs");
  return makeParts(node, count, [&](int64_t part) {
    return map(removed(x.shape(), axis), [&](Indices i) { return x(inserted(i, axis, part)); });
  });
}

static const OpFamily sliceOps([](OpTable &ops) {
  ops.add("Slice", slice);
  ops.add("StridedSlice", stridedSlice);
  ops.add("StridedSliceGrad", stridedSliceGrad);
  ops.add("TensorStridedSliceUpdate", withSliceReplaced);
  addUpdate(ops, "StridedSliceAssign", "ResourceStridedSliceAssign",
            [](const Node &node) { writeVariable(node, 0, withSliceReplaced(node)); });
  ops.add("Split", splitEvenly);
  ops.add("SplitV", splitBySizes);
  ops.add("Unpack", unpack);
});
