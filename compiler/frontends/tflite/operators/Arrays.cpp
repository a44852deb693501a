// Operators that make, select and move elements.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/ScalarMath.h"
#include "compiler/algorithms/quantized/Tables.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tflite/operators/Delegate.h"

using namespace mlir;

namespace tfaot::tflite {

using AttributeList = SmallVector<NamedAttribute>;

/// Old files have the shape among the options, where [0] stands for a scalar's.
static Results reshapeOperator(const Node &node) {
  if (hasInput(node, 1) && node.input(1).rank() == 1 && node.input(1).dtype() == DType::Int32)
    return delegate(node, "Reshape", inputsOf(node));
  SmallVector<int64_t> sizes = node.intsAttr("new_shape");
  if (sizes == SmallVector<int64_t>{0})
    sizes.clear();
  Tensor shape = tensorOf(Index(sizes.size()), llvm::map_to_vector(sizes, asInt32), DType::Int32);
  return delegate(node, "Reshape", {node.edge(0), shape});
}

/// Only uint8 parts may have scales of their own. Those are converted in float32.
static Edge atResultScale(const Node &node, size_t number) {
  if (!isQuantized(node, number) || !scalesOfResult(node) ||
      scalesOfInput(node, number) == scalesOfResult(node) ||
      node.input(number).dtype() == DType::Int16)
    return node.edge(number);
  Quantization from = quantizationOfInput(node, number);
  Quantization to = quantizationOfResult(node);
  if (from.dtype != DType::UInt8)
    node.refuse(
        llvm::formatv("input {0} must have the scale and zero point of the output", number));
  float scale = from.scale * (1 / to.scale);
  float bias = static_cast<float>(-from.zeroPoint) * scale;
  return lookUp(node.input(number), to.dtype, [&](int32_t q) {
    double steps = std::round(static_cast<float>(q) * scale + bias);
    return static_cast<int32_t>(std::fmin(std::fmax(steps + to.zeroPoint, 0), UINT8_MAX));
  });
}

static Results concatenation(const Node &node) {
  node.choiceAttr("fused_activation_function", {"NONE"});
  auto parts = llvm::map_to_vector<0>(llvm::seq(node.inputCount()),
                                      [&](size_t number) { return atResultScale(node, number); });
  if (const Tensor &first = node.edge(0).tensor(); first.exists() && first.rank() == 0)
    return delegate(node, "Pack", parts, integerAttribute("axis", 0));
  parts.push_back(int32Scalar(node.intAttr("axis", 0)));
  return delegate(node, "ConcatV2", parts);
}

static Results pad(const Node &node) {
  if (hasInput(node, 2))
    return delegate(node, "PadV2", inputsOf(node));
  if (!isQuantized(node))
    return delegate(node, "Pad", inputsOf(node));
  Quantization result = Requantization(node).to;
  Tensor zero = tensorOf({}, {convert(result.zeroPoint, result.dtype)}, result.dtype);
  return delegate(node, "PadV2", {node.edge(0), node.edge(1), zero});
}

/// TensorFlow pads with 0, which the exclusive or turns into the zero point.
static Results quantizedSpaceToBatch(const Node &node) {
  auto swapZero = [zeroPoint = Requantization(node).to.zeroPoint](const Tensor &x) {
    return mapUnary(x, [&](const Expr &q) { return q ^ zeroPoint; });
  };
  return swapZero(
      compute(node, "SpaceToBatchND", {swapZero(node.input(0)), node.edge(1), node.edge(2)}));
}

/// With `offset`, the ends count from the beginnings.
static Results stridedSlice(const Node &node) {
  Edges inputs = inputsOf(node);
  if (node.boolAttr("offset")) {
    Tensor ends = compute(node, "AddV2", {node.input(1), node.input(2)});
    inputs[2] = ends;
  }
  return delegate(node, "StridedSlice", inputs);
}

static Results gather(const Node &node) {
  return delegate(node, "GatherV2",
                  {node.edge(0), node.edge(1), int32Scalar(node.intAttr("axis", 0))},
                  integerAttribute("batch_dims", node.intAttr("batch_dims", 0)));
}

/// A quantized table stays bytes, and only the rows that are read become floats.
static Results embeddingLookup(const Node &node) {
  const Tensor &ids = node.input(0, /*rank=*/1);
  Tensor rows = compute(node, "GatherV2", {node.edge(1), ids, int32Scalar(0)},
                        integerAttribute("batch_dims", 0));
  if (!isQuantized(node, 1) || !isFloat(resultType(node)))
    return rows;
  requireType(node, rows, {DType::Int8, DType::UInt8});
  const Tensor &table = node.input(1);
  ChannelQuantization channels(node, scalesOfInput(node, 1), table);
  return map(rows.shape(), [&](Indices i) {
    Index row = max(min(Index::of(ids(i[0])), table.dim(0) - 1), 0);
    return convert(convert(rows(i), DType::Int8), DType::Float32) *
           channels.scaleAt(replaced(i, 0, row));
  });
}

/// The update is moved back as far as it takes to fit.
static Results dynamicUpdateSlice(const Node &node) {
  const Tensor &x = node.input(0);
  const Tensor &update = node.input(1, x.rank());
  node.requireSameType(x, update);
  Shape begin = countedIndices(node, 2, x.rank());
  for (auto [first, size, whole] : llvm::zip_equal(begin, update.shape(), x.shape())) {
    node.require(size <= whole, "an update of size {0} does not fit in {1}", {size, whole});
    first = max(min(first, whole - size), 0);
  }
  return mapInto(x, update.shape(), [&](Indices i) {
    Shape place;
    for (auto [first, offset] : llvm::zip_equal(begin, i))
      place.push_back(first + offset);
    return Placed{update(i), place};
  });
}

/// Spreads the elements out, with input 2 in the gaps.
static Results spread(const Node &node) {
  const Tensor &x = node.input(0);
  node.requireSameType(x, node.input(2));
  Shape steps = countedIndices(node, 1, x.rank());
  Expr fill = node.scalar(2);
  Shape shape;
  for (auto [size, step] : llvm::zip_equal(x.shape(), steps)) {
    node.require(step > 0, "has the dilation {0}, which must be positive", step);
    shape.push_back(asExtent(max((size - 1) * step + 1, 0)));
  }
  return map(shape, [&](Indices i) {
    Expr isElement = boolean(true);
    Shape source;
    for (auto [index, step] : llvm::zip_equal(i, steps)) {
      isElement = isElement & (index % asExtent(step) == 0);
      source.push_back(index / asExtent(step));
    }
    return x.readIf(isElement, source, fill);
  });
}

static AttributeList splitCount(const Node &node) {
  return {integerAttribute("num_split", node.intAttr("num_splits"))};
}

static const OpFamily arrayOperators([](OpTable &ops) {
  using enum OnQuantized;
  for (auto [name, kind] : std::initializer_list<std::pair<StringRef, StringRef>>{
           {"tfl.ASSIGN_VARIABLE", "AssignVariableOp"},
           {"tfl.BATCH_TO_SPACE_ND", "BatchToSpaceND"},
           {"tfl.BROADCAST_ARGS", "BroadcastArgs"},
           {"tfl.BROADCAST_TO", "BroadcastTo"},
           {"tfl.DENSIFY", "Identity"},
           {"tfl.DEPTH_TO_SPACE", "DepthToSpace"},
           {"tfl.EXPAND_DIMS", "ExpandDims"},
           {"tfl.FILL", "Fill"},
           {"tfl.GATHER_ND", "GatherNd"},
           {"tfl.MATRIX_DIAG", "MatrixDiag"},
           {"tfl.MATRIX_SET_DIAG", "MatrixSetDiag"},
           {"tfl.MIRROR_PAD", "MirrorPad"},
           {"tfl.ONE_HOT", "OneHot"},
           {"tfl.PACK", "Pack"},
           {"tfl.RANK", "Rank"},
           {"tfl.READ_VARIABLE", "ReadVariableOp"},
           {"tfl.REVERSE_SEQUENCE", "ReverseSequence"},
           {"tfl.REVERSE_V2", "ReverseV2"},
           {"tfl.SCATTER_ND", "ScatterNd"},
           {"tfl.SELECT", "Select"},
           {"tfl.SELECT_V2", "SelectV2"},
           {"tfl.SLICE", "Slice"},
           {"tfl.SPACE_TO_DEPTH", "SpaceToDepth"},
           {"tfl.SPARSE_TO_DENSE", "SparseToDense"},
           {"tfl.SQUEEZE", "Squeeze"},
           {"tfl.TILE", "Tile"},
           {"tfl.TRANSPOSE", "Transpose"},
           {"tfl.UNPACK", "Unpack"},
           {"tfl.WHERE", "Where"},
           {"tfl.ZEROS_LIKE", "ZerosLike"},
       })
    addEquivalent(ops, name, kind, UsesIntegers);
  addEquivalent(ops, "tfl.SPLIT", "Split", UsesIntegers, splitCount);
  addEquivalent(ops, "tfl.SPLIT_V", "SplitV", UsesIntegers, splitCount);
  addEquivalent(ops, "tfl.SHAPE", "Shape", UsesIntegers, [](const Node &node) {
    return AttributeList{typeAttribute("out_type", resultType(node))};
  });
  addEquivalent(ops, "tfl.UNIQUE", "Unique", UsesIntegers, [](const Node &node) {
    return AttributeList{typeAttribute("out_idx", resultType(node, 1))};
  });
  addEquivalent(ops, "tfl.BITCAST", "Bitcast", UsesIntegers, [](const Node &node) {
    return AttributeList{typeAttribute("type", resultType(node))};
  });
  addQuantizable(ops, "tfl.SPACE_TO_BATCH_ND", "SpaceToBatchND", quantizedSpaceToBatch);
  ops.add("tfl.CONCATENATION", concatenation).delegates();
  ops.add("tfl.EMBEDDING_LOOKUP", embeddingLookup).delegates();
  ops.add("tfl.GATHER", gather).delegates();
  ops.add("tfl.PAD", pad).delegates();
  ops.add("tfl.PADV2", pad).delegates();
  ops.add("tfl.RESHAPE", reshapeOperator).delegates();
  ops.add("tfl.STRIDED_SLICE", stridedSlice).delegates();
  ops.add("tfl.DILATE", spread).movesData();
  ops.add("tfl.DYNAMIC_UPDATE_SLICE", dynamicUpdateSlice).movesData();
});

} // namespace tfaot::tflite
