// Python's subscripts: reading, assigning, and the gradient.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Broadcast.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/WriteVariable.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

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
  auto has = [&](StringRef mask, int64_t entry) { return (node.intAttr(mask) >> entry & 1) != 0; };
  auto takesAnAxis = [&](int64_t entry) { return !has("new_axis_mask", entry); };
  if (llvm::popcount(static_cast<uint64_t>(node.intAttr("ellipsis_mask"))) > 1)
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

static const OpFamily stridedSliceOps([](OpTable &ops) {
  ops.add("StridedSlice", stridedSlice).movesData();
  ops.add("StridedSliceGrad", stridedSliceGrad).movesData();
  ops.add("TensorStridedSliceUpdate", withSliceReplaced).movesData();
  addUpdate(ops, "StridedSliceAssign", "ResourceStridedSliceAssign", Arithmetic::None,
            [](const Node &node) { writeVariable(node, 0, withSliceReplaced(node)); });
});
