#include "compiler/frontends/tflite/format/Tensors.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tflite/format/Sparsity.h"
#include "dialects/support/Elements.h"

using namespace llvm;
using tfaot::importer::quote;
using tfaot::importer::refuse;

namespace tfaot::tflite {

/// TensorFlow's own limit.
constexpr size_t kMaxRank = 254;
/// TensorFlow Lite counts elements in an int.
constexpr int64_t kMaxElements = INT32_MAX;

std::optional<DType> dtypeOf(schema::TensorType type) {
  if (type == schema::TensorType::INT4)
    return DType::Int8;
  return symbolizeDType(StringRef(schema::EnumNameTensorType(type)).lower());
}

static Error readShapes(const schema::Tensor &tensor, TensorInfo &info) {
  append_range(info.shape, itemsOf(tensor.shape()));
  append_range(info.shapeSignature, itemsOf(tensor.shape_signature()));
  if (info.shapeSignature.empty())
    info.shapeSignature = info.shape;
  if (info.shape.size() > kMaxRank)
    return refuse("has rank {0}, and the limit is {1}", info.shape.size(), kMaxRank);
  if (info.shapeSignature.size() != info.shape.size() ||
      any_of(info.shapeSignature, [](int64_t size) { return size < -1; }))
    return refuse("has an impossible shape");
  return Error::success();
}

static Error checkZeroPoints(ArrayRef<int64_t> zeroPoints, DType dtype, unsigned bits) {
  for (int64_t zeroPoint : zeroPoints)
    if (isUnsigned(dtype) ? !isUIntN(bits, zeroPoint) : !isIntN(bits, zeroPoint))
      return refuse("has the zero point {0}, which {1} cannot hold", zeroPoint, dtype);
  return Error::success();
}

static Error readQuantization(const schema::QuantizationParameters &stored, TensorInfo &info,
                              mlir::MLIRContext &context) {
  if (stored.details_type() != schema::QuantizationDetails::NONE)
    return refuse("is quantized in blocks or in a custom way; only one scale for a tensor or for "
                  "each of its channels is supported");
  std::vector<float> scales = itemsOf(stored.scale());
  std::vector<int64_t> zeroPoints = itemsOf(stored.zero_point());
  auto integer = dyn_cast_if_present<mlir::IntegerType>(storageType(info.dtype, &context));
  // Old converters wrote a scale of 0 for plain integers.
  if (!integer || scales.empty() || (scales.size() == 1 && scales[0] == 0))
    return Error::success();
  for (float scale : scales)
    if (!std::isfinite(scale) || scale < 0)
      return refuse("has the scale {0}, which must be positive and finite", scale);
  if (zeroPoints.size() == 1)
    zeroPoints.resize(scales.size(), int64_t{zeroPoints[0]});
  if (zeroPoints.size() != scales.size())
    return refuse("has {0} scales and {1} zero points", scales.size(), zeroPoints.size());
  if (Error error = checkZeroPoints(zeroPoints, info.dtype, integer.getWidth()))
    return error;
  // TensorFlow Lite Micro's own examples give a bias the axis of its filter.
  int64_t axis = scales.size() == 1 || info.shape.size() == 1 ? 0 : stored.quantized_dimension();
  if (scales.size() > 1 &&
      (axis < 0 || axis >= std::ssize(info.shape) || info.shape[axis] != std::ssize(scales)))
    return refuse("has {0} scales, which is not the size of its axis {1}", scales.size(), axis);
  info.quantization =
      graph::QuantizationAttr::get(&context, mlir::DenseF32ArrayAttr::get(&context, scales),
                                   mlir::DenseI64ArrayAttr::get(&context, zeroPoints), axis);
  return Error::success();
}

Expected<TensorInfo> readTensor(const schema::Tensor &tensor, mlir::MLIRContext &context) {
  std::optional<DType> dtype = dtypeOf(tensor.type());
  if (!dtype)
    return refuse("has the type {0} ({1}), which is not supported", static_cast<int>(tensor.type()),
                  quote(schema::EnumNameTensorType(tensor.type())));
  if (tensor.external_buffer() != 0)
    return refuse("has its values in another file, which is not supported");
  TensorInfo info{.dtype = *dtype, .source = &tensor};
  if (Error error = readShapes(tensor, info))
    return error;
  if (tensor.quantization())
    if (Error error = readQuantization(*tensor.quantization(), info, context))
      return error;
  return info;
}

static bool isAddressable(ArrayRef<int64_t> shape) {
  int64_t count = 1;
  return all_of(shape, [&](int64_t size) {
    return size >= 0 && (count *= std::max<int64_t>(size, 1)) <= kMaxElements;
  });
}

int64_t countImpliedBytes(const TensorInfo &tensor, mlir::MLIRContext &context) {
  mlir::Type element = storageType(tensor.dtype, &context);
  if (!element || !isAddressable(tensor.shape) ||
      !(tensor.source->sparsity() || tensor.source->is_variable()))
    return 0;
  return mlir::ShapedType::getNumElements(tensor.shape) * bytesPerElement(element) -
         std::ssize(tensor.data);
}

/// The low half of a byte comes first.
static void unpackInt4(StringRef packed, MutableArrayRef<char> bytes) {
  for (auto [position, byte] : enumerate(bytes))
    byte = static_cast<char>(
        SignExtend32<4>(packed.bytes_begin()[position / 2] >> (position % 2 * 4)));
}

static Expected<mlir::ElementsAttr> decodeDense(const TensorInfo &tensor,
                                                mlir::RankedTensorType type) {
  bool isInt4 = tensor.source->type() == schema::TensorType::INT4;
  size_t count = type.getNumElements();
  size_t needed = isInt4 ? divideCeil(count, 2) : count * bytesPerElement(type.getElementType());
  // Some tools pad their buffers.
  if (tensor.data.size() < needed)
    return refuse("has {0} bytes, and its shape needs {1}", tensor.data.size(), needed);
  return makeElements(type, [&](MutableArrayRef<char> bytes) {
    if (isInt4)
      unpackInt4(tensor.data, bytes);
    else if (tensor.dtype == DType::Bool)
      transform(tensor.data.take_front(needed), bytes.begin(), [](char byte) { return byte != 0; });
    else
      copy(tensor.data.take_front(needed), bytes.begin());
  });
}

static Expected<mlir::ElementsAttr> decodeSparse(const TensorInfo &tensor,
                                                 mlir::RankedTensorType type) {
  Expected<std::vector<int64_t>> positions = locateStored(*tensor.source->sparsity(), tensor.shape);
  if (!positions)
    return positions.takeError();
  auto listType = mlir::RankedTensorType::get(std::ssize(*positions), type.getElementType());
  Expected<mlir::ElementsAttr> list = decodeDense(tensor, listType);
  if (!list)
    return list.takeError();
  ArrayRef<char> stored = storedBytes(*list);
  int64_t width = bytesPerElement(type.getElementType());
  return makeElements(type, [&](MutableArrayRef<char> bytes) {
    fill(bytes, 0);
    for (auto [number, position] : enumerate(*positions))
      copy(stored.slice(number * width % stored.size(), width), &bytes[position * width]);
  });
}

Expected<mlir::ElementsAttr> decodeConstant(const TensorInfo &tensor, mlir::MLIRContext &context) {
  if (!isAddressable(tensor.shape))
    return refuse("has an impossible shape");
  auto type = mlir::RankedTensorType::get(tensor.shape, storageType(tensor.dtype, &context));
  if (!tensor.source->is_variable())
    return tensor.source->sparsity() ? decodeSparse(tensor, type) : decodeDense(tensor, type);
  // The interpreter starts an int8 variable at its zero point, and any other at 0.
  int64_t byte = tensor.dtype == DType::Int8 && tensor.quantization
                     ? tensor.quantization.getZeroPoints()[0]
                     : 0;
  return makeElements(type,
                      [&](MutableArrayRef<char> bytes) { fill(bytes, static_cast<char>(byte)); });
}

} // namespace tfaot::tflite
