#include "compiler/frontends/tensorflow/TensorInfo.h"

#include "compiler/frontends/tensorflow/Errors.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

using enum proto::DataType;
using MaybeType = std::optional<proto::DataType>;

/// Outputs whose type is not the op's `T`: it is that of `attr` if present, else `type`.
struct OutputRule {
  StringLiteral ops;
  unsigned index;
  proto::DataType type;
  StringLiteral attr = "";
};

constexpr OutputRule kOutputRules[] = {
    {"Equal NotEqual Less LessEqual Greater GreaterEqual ApproximateEqual IsNan IsInf IsFinite "
     "LogicalAnd LogicalOr LogicalNot All Any InTopK InTopKV2",
     0, DT_BOOL},
    {"ResizeBilinear ResizeBicubic ResizeArea CropAndResize AudioSpectrogram Mfcc DecodeWav", 0,
     DT_FLOAT},
    {"Dequantize", 0, DT_FLOAT, "dtype"},
    {"StringToNumber", 0, DT_FLOAT, "out_type"},
    {"ComplexAbs Real Imag Angle", 0, DT_FLOAT, "Tout"},
    {"Complex", 0, DT_COMPLEX64, "Tout"},
    {"FFT FFT2D FFT3D FFTND IFFT IFFT2D IFFT3D IFFTND RFFT RFFT2D RFFT3D RFFTND", 0, DT_COMPLEX64,
     "Tcomplex"},
    {"IRFFT IRFFT2D IRFFT3D IRFFTND", 0, DT_FLOAT, "Treal"},
    {"DecodeJpeg DecodeAndCropJpeg DecodePng DecodeGif DecodeBmp DecodeImage", 0, DT_UINT8,
     "dtype"},
    {"Shape Size Rank Bucketize NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3", 0,
     DT_INT32, "out_type"},
    {"Range", 0, DT_INT32, "Tidx"},
    {"ArgMax ArgMin", 0, DT_INT64, "output_type"},
    {"Where StringToHashBucket StringToHashBucketFast StringToHashBucketStrong", 0, DT_INT64},
    {"DecodeWav Merge TopK TopKV2", 1, DT_INT32, "index_type"},
    {"Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2", 1, DT_INT32, "out_idx"},
    {"UniqueWithCounts UniqueWithCountsV2", 2, DT_INT32, "out_idx"},
};

/// Attributes that give the type of every output, or a list with the type of each.
constexpr StringLiteral kOutputTypeAttrs[] = {"dtype",       "dtypes",          "out_type",
                                              "output_type", "output_types",    "DstT",
                                              "Tout",        "component_types", "Tparams"};

/// Ops whose first input is not of type `T`, and ops all of whose inputs are.
constexpr StringLiteral kOddFirstInput =
    "Select SelectV2 Split Concat Fill OneHot ScatterNd SparseToDense Conv2DBackpropInput "
    "Conv3DBackpropInputV2 DynamicStitch TensorArrayWriteV3 TensorArrayScatterV3 "
    "SparseFillEmptyRows";
constexpr StringLiteral kUniformInputs =
    "Add AddV2 AddN Sub Mul RealDiv FloorDiv Maximum Minimum Pow Equal NotEqual Less LessEqual "
    "Greater GreaterEqual MatMul BatchMatMul BatchMatMulV2 BiasAdd Conv2D Pack Merge";

bool isListed(StringRef ops, const Node &node) { return is_contained(split(ops, ' '), node.op()); }

MaybeType typeAttr(const Node &node, StringRef key, int index = 0) {
  const proto::AttrValue *value = node.attr(key);
  if (value && value->has_type())
    return value->type();
  if (value && index < value->list().type_size())
    return value->list().type(index);
  return std::nullopt;
}

Shape listedShape(const Node &node, StringRef key, int index) {
  const proto::AttrValue *value = node.attr(key);
  if (!value || index >= value->list().shape_size())
    return std::nullopt;
  return readShape(value->list().shape(index));
}

/// The results of ParseExample: three for each sparse feature, by kind, and then the dense ones.
struct ExampleResult {
  MaybeType type;
  Shape shape;
};

ExampleResult describeExampleResult(const Node &node, int index) {
  const proto::AttrValue *sparseTypes = node.attr("sparse_types");
  int sparse = sparseTypes ? sparseTypes->list().type_size() : 0;
  if (index < sparse)
    return {DT_INT64, {{kOpen, 2}}};
  if (index < 2 * sparse)
    return {typeAttr(node, "sparse_types", index - sparse), std::vector{kOpen}};
  if (index < 3 * sparse)
    return {DT_INT64, std::vector<int64_t>{2}};
  Shape shape = listedShape(node, "dense_shapes", index - 3 * sparse);
  if (shape)
    shape->insert(shape->begin(), kOpen);
  return {typeAttr(node, "Tdense", index - 3 * sparse), shape};
}

MaybeType declaredType(const Node &node, unsigned index) {
  if (node.op().starts_with("ParseExample"))
    return describeExampleResult(node, static_cast<int>(index)).type;
  for (const OutputRule &rule : kOutputRules)
    if (rule.index == index && isListed(rule.ops, node))
      return typeAttr(node, rule.attr).value_or(rule.type);
  for (StringRef key : kOutputTypeAttrs)
    if (MaybeType type = typeAttr(node, key, static_cast<int>(index)))
      return type;
  return index == 0 ? typeAttr(node, "T") : std::nullopt;
}

MaybeType expectedType(const Node &user, size_t position) {
  if (position == 1 && user.op().starts_with("Gather"))
    return typeAttr(user, "Tindices");
  if (position == 0 ? isListed(kOddFirstInput, user) : !isListed(kUniformInputs, user))
    return std::nullopt;
  for (StringRef key : {"T", "SrcT", "Tparams"})
    if (MaybeType type = typeAttr(user, key))
      return type;
  return std::nullopt;
}

MaybeType findType(const FlatGraph &graph, Port port) {
  if (MaybeType type = declaredType(graph[port.node], port.index))
    return type;
  for (NodeId id : graph.ids())
    for (auto [position, spelling] : enumerate(graph[id].def->input()))
      if (!spelling.starts_with('^') && graph.find(spelling) == port)
        if (MaybeType type = expectedType(graph[id], position))
          return type;
  return typeAttr(graph[port.node], "T", static_cast<int>(port.index));
}

Shape decodedWavShape(const Node &node, int index) {
  auto desired = [&](StringRef key) {
    const proto::AttrValue *value = node.attr(key);
    return value && value->i() > 0 ? value->i() : kOpen;
  };
  if (index > 0)
    return std::vector<int64_t>();
  return std::vector{desired("desired_samples"), desired("desired_channels")};
}

Shape defaultShape(const Node &node, int index) {
  if (const proto::AttrValue *value = node.attr("value"); value && node.op() == "Const")
    return readShape(value->tensor().tensor_shape());
  if (node.op() == "DecodeWav")
    return decodedWavShape(node, index);
  if (node.op().starts_with("ParseExample"))
    return describeExampleResult(node, index).shape;
  if (Shape shape = listedShape(node, "output_shapes", index))
    return shape;
  // Tools that edit graphs leave stale dimensions here, so only ranks are believed. For these ops,
  // the last dimension is the rank of their input.
  Shape noted = listedShape(node, "_output_shapes", index);
  if (noted && !noted->empty())
    fill(MutableArrayRef(*noted).drop_back(isListed("Shape ShapeN Where", node) ? 1 : 0), kOpen);
  return noted;
}

Shape promisedShape(const Node &node) {
  const proto::AttrValue *shape = node.attr("shape");
  return node.op().starts_with("Placeholder") && shape ? readShape(shape->shape()) : std::nullopt;
}

} // namespace

Expected<TensorInfo> describeTensor(const FlatGraph &graph, Port port) {
  const Node &node = graph[port.node];
  MaybeType type = findType(graph, port);
  if (!type)
    return refuse("the graph does not give the type of output {0} of {1} ({2}); cut it at a "
                  "tensor before or after that one",
                  port.index, quote(node.name()), node.op());
  Expected<DType> dtype = readDType(*type);
  if (!dtype)
    return refuse("input {0}: {1}", quote(node.name()), toString(dtype.takeError()));

  if (Shape shape = promisedShape(node))
    return TensorInfo{*dtype, shape, true};
  return TensorInfo{*dtype, defaultShape(node, static_cast<int>(port.index)), false};
}

std::pair<proto::DataType, Shape> peekAtTensor(const Node &node, unsigned index) {
  if (node.op() == "VarHandleOp")
    return {DT_RESOURCE, std::vector<int64_t>()};
  auto position = static_cast<int>(index);
  MaybeType type = declaredType(node, index);
  Shape shape = promisedShape(node);
  if (!shape)
    shape = listedShape(node, "_output_shapes", position);
  return {type.value_or(typeAttr(node, "T", position).value_or(DT_INVALID)),
          shape ? shape : defaultShape(node, position)};
}

} // namespace tfaot::importer
