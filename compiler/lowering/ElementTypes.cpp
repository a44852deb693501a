#include "compiler/lowering/ElementTypes.h"

#include "compiler/lowering/Encoding.h"
#include "compiler/lowering/OpTable.h"
#include "compiler/lowering/Parts.h"
#include "compiler/lowering/TensorList.h"

using namespace mlir;
using namespace tfaot;

/// Each number in their results is one from their inputs, or 0.
constexpr StringRef kMovingOps =
    "Assign AssignVariableOp BatchToSpace BatchToSpaceND BroadcastTo Concat ConcatV2 DepthToSpace "
    "DestroyTemporaryVariable Diag DiagPart DynamicPartition DynamicStitch Empty EnsureShape "
    "ExpandDims ExtractImagePatches Fill Gather GatherNd GatherV2 InplaceUpdate "
    "IsVariableInitialized MatrixBandPart MatrixDiag MatrixDiagPart MatrixDiagPartV2 "
    "MatrixDiagPartV3 MatrixDiagV2 MatrixDiagV3 MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 "
    "MirrorPad OneHot Pack Pad PadV2 ParallelConcat ParallelDynamicStitch RaggedGather "
    "RaggedTensorToSparse RaggedTensorToTensor Rank ReadVariableOp Reshape ResourceGather "
    "ResourceGatherNd ResourceScatterNdUpdate ResourceScatterUpdate ResourceStridedSliceAssign "
    "Reverse ReverseSequence ReverseV2 Roll ScatterNdUpdate ScatterUpdate Select SelectV2 Shape "
    "ShapeN Size Slice SpaceToBatch SpaceToBatchND SpaceToDepth SparseConcat SparseFillEmptyRows "
    "SparseReorder SparseSlice SparseToDense Split SplitV Squeeze StridedSlice "
    "StridedSliceAssign StridedSliceGrad TemporaryVariable TensorScatterUpdate "
    "TensorStridedSliceUpdate Tile Transpose Unpack VarIsInitializedOp VariableShape ZerosLike";

/// Each number in their results is a sum of those in their inputs, with real weights.
constexpr StringRef kLinearOps =
    "AccumulateNV2 Add AddN AddV2 AssignAdd AssignAddVariableOp AssignSub AssignSubVariableOp "
    "BiasAdd BiasAddGrad BiasAddV1 Cumsum InplaceAdd InplaceSub Mean MirrorPadGrad Neg "
    "ResourceScatterAdd ResourceScatterNdAdd ResourceScatterNdSub ResourceScatterSub ScatterAdd "
    "ScatterNd ScatterNdAdd ScatterNdNonAliasingAdd ScatterNdSub ScatterSub SegmentMean "
    "SegmentSum SparseFillEmptyRowsGrad SparseReduceSum SparseReduceSumSparse "
    "SparseTensorDenseAdd Sub Sum TensorScatterAdd TensorScatterSub UnsortedSegmentSum";

/// Their results are float32 whatever their input is.
constexpr StringRef kWideningOps = "CropAndResize CropAndResizeGradBoxes ResizeArea ResizeBicubic "
                                   "ResizeBilinear ScaleAndTranslate";

static bool isAmong(StringRef kind, StringRef kinds) {
  return llvm::is_contained(llvm::split(kinds, ' '), kind);
}

static bool onlyMoves(StringRef kind) {
  return isAmong(kind, kMovingOps) || kind.starts_with("TensorArray") ||
         kind.contains("TensorList") || kind.starts_with("Optional");
}

static bool passesEdgesOn(const Node &node) { return OpTable::get().find(node.kind())->isFree; }

/// Integer attributes have 64 bits, and types 32.
static std::optional<DType> typeIn(Attribute attribute) {
  if (auto list = dyn_cast_if_present<ArrayAttr>(attribute); list && list.size() == 1)
    attribute = list[0];
  auto number = dyn_cast_if_present<IntegerAttr>(attribute);
  return number && number.getType().isInteger(32) ? symbolizeDType(number.getInt()) : std::nullopt;
}

static bool meetsComplex(const Node &node) {
  for (size_t number = 0; number < node.inputCount(); ++number) {
    const Edge &edge = node.edge(number).handle() ? node.contents(number) : node.edge(number);
    if (edge.imaginary().exists() || (edge.list() && edge.list()->imaginary.exists()))
      return true;
  }
  return llvm::any_of(node.attrs(), [](NamedAttribute attribute) {
    return isComplex(typeIn(attribute.getValue()).value_or(DType::Float32));
  });
}

static Results lowerAnyNumbers(const Node &node) {
  if (passesEdgesOn(node) || !meetsComplex(node))
    return lowerAs(node.kind(), node);
  if (auto lower = OpTable::get().findComplex(node.kind()))
    return lower(node);
  if (!onlyMoves(node.kind()) && !isAmong(node.kind(), kLinearOps))
    node.refuse("this op is not supported for complex numbers");
  return lowerByParts(node);
}

/// The type that TensorFlow gives the node's floating-point results. No op has a half as a default.
static DType floatTypeOfResults(const Node &node) {
  for (StringRef name : {"DstT", "Tout", "out_type", "output_dtype", "output_types", "type",
                         "dtype", "element_dtype", "T", "Tparams", "Tvalues", "Tidx"})
    if (DType dtype = typeIn(node.attr(name)).value_or(DType::Bool); isFloat(computedType(dtype)))
      return dtype;
  return DType::Float32;
}

static Edge converted(const Edge &edge, DType dtype) {
  const Tensor &x = edge.tensor();
  return edge.withTensor(map(x.shape(), [&](Indices i) { return convert(x(i), dtype); }));
}

static bool holdsHalves(const Edge &edge) { return edge.tensor().exists() && isHalf(edge.dtype()); }

static Edge widened(const Edge &edge) {
  return holdsHalves(edge) ? converted(edge, DType::Float32) : edge;
}

/// The op sees its halves as float32, in its inputs and in the cells that they name.
static Results lowerInFloat32(const Node &node) {
  Edges stored = cellsOf(node);
  Edges inputs;
  for (auto [number, cell] : llvm::enumerate(stored)) {
    inputs.push_back(widened(node.edge(number)));
    if (holdsHalves(cell))
      node.assign(number, widened(cell));
  }
  Edges given = cellsOf(node);
  Results results = lowerAnyNumbers(node.withInputs(inputs));
  for (auto [number, before, wide, after] : llvm::enumerate(stored, given, cellsOf(node)))
    if (holdsHalves(before))
      node.assign(number, after.is(wide) ? before : converted(after, before.dtype()));
  return results;
}

Results tfaot::lowerForItsTypes(const Node &node) {
  bool keepsHalves = passesEdgesOn(node) || onlyMoves(node.kind()) ||
                     OpTable::get().find(node.kind())->readsStoredBits;
  Results results = keepsHalves ? lowerAnyNumbers(node) : lowerInFloat32(node);
  DType dtype = floatTypeOfResults(node);
  if (!isHalf(dtype) || isAmong(node.kind(), kWideningOps))
    return results;
  // The statistics of batch norm stay float32.
  size_t count = node.kind().contains("FusedBatchNorm") ? 1 : results.size();
  for (Edge &edge : MutableArrayRef<Edge>(results).take_front(count))
    if (edge.tensor().exists() && edge.dtype() == DType::Float32)
      edge = converted(edge, dtype);
  return results;
}
