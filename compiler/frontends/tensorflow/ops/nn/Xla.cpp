// XLA's general products, which jax2tf and TensorFlow's quantizer leave in graphs. Their
// precision_config can only ask for less than they are given here.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/OpTable.h"

#include "llvm/Support/DataExtractor.h"

using namespace mlir;
using namespace tfaot;

using AxisList = SmallVector<int64_t>;

namespace {
/// The attribute `dimension_numbers`: a serialized protocol buffer whose fields all hold axes.
class DimensionNumbers {
public:
  explicit DimensionNumbers(const Node &node) {
    constexpr uint64_t kPackedWireType = 2;
    auto text = dyn_cast_if_present<StringAttr>(node.attr("dimension_numbers"));
    llvm::DataExtractor data(text ? text.getValue() : "", /*IsLittleEndian=*/true,
                             /*AddressSize=*/0);
    llvm::DataExtractor::Cursor cursor(0);
    while (cursor && !data.eof(cursor)) {
      uint64_t tag = data.getULEB128(cursor);
      uint64_t length = tag % 8 == kPackedWireType ? data.getULEB128(cursor) : 1;
      for (uint64_t start = cursor.tell(); cursor && cursor.tell() - start < length;)
        fields[tag / 8].push_back(static_cast<int64_t>(data.getULEB128(cursor)));
    }
    if (llvm::errorToBool(cursor.takeError()))
      node.refuse("its dimension_numbers are damaged");
  }

  AxisList list(uint64_t field) { return fields[field]; }
  /// A 0 is not written.
  AxisList one(uint64_t field) { return {fields[field].empty() ? 0 : fields[field].back()}; }

private:
  std::map<uint64_t, AxisList> fields;
};
} // namespace

static AxisList axisOrder(const Node &node, int64_t rank, std::initializer_list<AxisList> parts) {
  AxisList order;
  for (const AxisList &part : parts)
    llvm::append_range(order, part);
  auto all = llvm::to_vector(llvm::seq(rank));
  if (!std::ranges::is_permutation(order, all))
    node.refuse("its dimension_numbers do not fit a tensor of rank " + Twine(rank));
  return order;
}

/// An input in the type of the result, with its axes in this order.
static Tensor xlaOperand(const Node &node, size_t number, std::initializer_list<AxisList> parts) {
  const Tensor &x = typedInput(node, number, Takes::Numbers);
  DType dtype = node.typeAttr("preferred_element_type", node.input(0).dtype());
  if (isFloat(x.dtype()) && !isFloat(dtype))
    node.refuse("cannot multiply floats into integers");
  return transposed(mapUnary(x, [&](Expr element) { return convert(element, dtype); }),
                    axisOrder(node, x.rank(), parts));
}

/// The result has the batch axes, and then what is left of the first input and of the second.
static Results xlaDot(const Node &node) {
  enum : uint8_t { LeftSummed = 1, RightSummed, LeftBatch, RightBatch };
  DimensionNumbers numbers(node);
  auto freeAxes = [&](size_t input, uint64_t summed, uint64_t batch) {
    return llvm::filter_to_vector<6>(llvm::seq(node.input(input).rank()), [&](int64_t axis) {
      return !llvm::is_contained(numbers.list(summed), axis) &&
             !llvm::is_contained(numbers.list(batch), axis);
    });
  };
  AxisList rowAxes = freeAxes(0, LeftSummed, LeftBatch);
  AxisList columnAxes = freeAxes(1, RightSummed, RightBatch);
  Tensor a = xlaOperand(node, 0, {numbers.list(LeftBatch), rowAxes, numbers.list(LeftSummed)});
  Tensor b = xlaOperand(node, 1, {numbers.list(RightBatch), numbers.list(RightSummed), columnAxes});
  Indices left = a.shape(), right = b.shape();
  Shape batch = unifyShapes(node, left.take_front(numbers.list(LeftBatch).size()),
                            right.take_front(numbers.list(RightBatch).size()), "the batches");
  Indices rows = left.slice(batch.size(), rowAxes.size());
  Indices columns = right.take_back(columnAxes.size());
  Shape depth =
      unifyShapes(node, left.drop_front(batch.size() + rows.size()),
                  right.drop_front(batch.size()).drop_back(columns.size()), "the inner dimensions");

  Tensor lhs = reshape(a, {product(batch), product(rows), product(depth)});
  Tensor rhs = reshape(b, {product(batch), product(depth), product(columns)});
  Tensor sums =
      contract({lhs.dim(0), lhs.dim(1), rhs.dim(2)}, lhs.dim(2), [&](Indices i, Indices k) {
        return std::pair{lhs({i[0], i[1], k[0]}), rhs({i[0], k[0], i[2]})};
      });
  return reshape(sums, joined(batch, rows, columns));
}

/// Strides or dilations, of which none at all are all 1.
static Shape xlaSteps(const Node &node, size_t number, int64_t count) {
  Shape steps =
      node.input(number).size().is(0) ? Shape(count, 1) : countedIndices(node, number, count);
  for (Index &step : steps) {
    node.require((step > 0) & (step <= INT32_MAX), "cannot have a stride or dilation of {0}", step);
    step = asExtent(step);
  }
  return steps;
}

/// The image too may be dilated, and its padding may be negative.
static Results xlaConvolution(const Node &node) {
  enum : uint8_t {
    KernelInput = 3,
    KernelOutput = 4,
    KernelSpatial = 6,
    InputBatch = 7,
    InputChannel = 8,
    OutputBatch = 9,
    OutputChannel = 10,
    InputSpatial = 11,
    OutputSpatial = 12
  };
  if (node.intAttr("batch_group_count", 1) != 1)
    node.refuse("supports only batch_group_count=1");
  DimensionNumbers numbers(node);
  Tensor x = xlaOperand(
      node, 0, {numbers.one(InputBatch), numbers.list(InputSpatial), numbers.one(InputChannel)});
  Tensor kernel = xlaOperand(
      node, 1, {numbers.list(KernelSpatial), numbers.one(KernelInput), numbers.one(KernelOutput)});
  node.unify(x.rank(), kernel.rank(), "the ranks of its inputs");
  int64_t rank = x.rank() - 2;
  Shape strides = xlaSteps(node, 2, rank);
  Shape padding = countedIndices(node, 3, 2 * rank);
  Shape pixelGaps = xlaSteps(node, 4, rank);
  Shape tapGaps = xlaSteps(node, 5, rank);
  Index groups = xlaSteps(node, 6, 1).front();
  node.unify(x.dim(-1), groups * kernel.dim(-2), "the channels of its input and of all groups");
  node.require(kernel.dim(-1) % groups == 0, "cannot divide {0} channels into {1} groups",
               {kernel.dim(-1), groups});
  Index width = asExtent(kernel.dim(-1) / groups);

  Shape positions{x.dim(0)};
  for (int64_t axis = 0; axis < rank; ++axis) {
    Index span = max((x.dim(axis + 1) - 1) * pixelGaps[axis] + 1, 0);
    Index room = padding[2 * axis] + span + padding[2 * axis + 1];
    Index reach = (kernel.dim(axis) - 1) * tapGaps[axis] + 1;
    positions.push_back(asExtent((room - reach) / strides[axis] + 1));
  }
  requireAddressable(node, joined(positions, kernel.dim(-1)));
  auto operands = [&](Indices i, Indices k) {
    const Index &group = i[rank + 1];
    Shape source{i[0]};
    Expr exists = boolean(true);
    for (int64_t axis = 0; axis < rank; ++axis) {
      Index at = i[axis + 1] * strides[axis] + k[axis] * tapGaps[axis] - padding[2 * axis];
      source.push_back(at / pixelGaps[axis]);
      exists = exists & (at % pixelGaps[axis] == 0);
      exists = exists & inBounds(source.back(), x.dim(axis + 1));
    }
    source.push_back(group * kernel.dim(-2) + k.back());
    return std::pair{x.readIf(exists, source, 0), kernel(joined(k, group * width + i.back()))};
  };
  Tensor sums = contract(joined(positions, groups, width), kernel.shape().drop_back(), operands);

  AxisList places = axisOrder(
      node, x.rank(),
      {numbers.one(OutputBatch), numbers.list(OutputSpatial), numbers.one(OutputChannel)});
  AxisList order(places.size());
  for (int64_t axis = 0; axis < x.rank(); ++axis)
    order[places[axis]] = axis;
  return transposed(reshape(sums, joined(positions, groups * width)), order);
}

static const OpFamily xlaOps([](OpTable &ops) {
  for (std::string version : {"", "V2"}) {
    ops.add("XlaDot" + version, xlaDot);
    ops.add("XlaConv" + version, xlaConvolution);
  }
});
