#include "compiler/frontends/tensorflow/proto/Tensors.h"

#include "compiler/frontends/Errors.h"
#include "dialects/support/Elements.h"

#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cstring>

using namespace llvm;

namespace tfaot::importer {
namespace {

static_assert(std::endian::native == std::endian::little, "values are narrowed by truncation");

/// Keeps the size in bytes of any constant, and sums of many, far from overflow.
constexpr int64_t kMaxElements = int64_t{1} << 48;

/// The elements that a file holds. Narrow types are kept in wider fields.
struct StoredValues {
  int64_t count() const { return static_cast<int64_t>(bytes.size() / stride); }
  const char *at(int64_t position) const { return bytes.data() + position * stride; }

  StringRef bytes;
  size_t stride;
};

template <typename T>
StoredValues viewField(const google::protobuf::RepeatedField<T> &field, size_t perElement = 1) {
  return {StringRef(reinterpret_cast<const char *>(field.data()), field.size() * sizeof(T)),
          perElement * sizeof(T)};
}

StoredValues typedValues(const proto::TensorProto &tensor, DType dtype) {
  switch (dtype) {
  case DType::Float16:
  case DType::BFloat16:
    return viewField(tensor.half_val());
  case DType::Float32:
    return viewField(tensor.float_val());
  case DType::Float64:
    return viewField(tensor.double_val());
  case DType::Complex64:
    return viewField(tensor.scomplex_val(), 2);
  case DType::Complex128:
    return viewField(tensor.dcomplex_val(), 2);
  case DType::Bool:
    return viewField(tensor.bool_val());
  case DType::Int64:
    return viewField(tensor.int64_val());
  case DType::UInt32:
    return viewField(tensor.uint32_val());
  case DType::UInt64:
    return viewField(tensor.uint64_val());
  default:
    return viewField(tensor.int_val());
  }
}

/// Fills `target` with elements of `size` bytes, repeating the last of `values`.
void copyValues(StoredValues values, DType dtype, size_t size, MutableArrayRef<char> target) {
  if (values.count() == 0) {
    fill(target, 0);
  } else if (values.stride == size && values.bytes.size() == target.size()) {
    copy(values.bytes, target.begin());
  } else {
    for (int64_t position : seq<int64_t>(target.size() / size))
      std::memcpy(&target[position * size], values.at(std::min(position, values.count() - 1)),
                  size);
  }
  if (dtype == DType::Bool)
    for (char &byte : target)
      byte = byte != 0 ? 1 : 0;
}

bool areAllEqual(StoredValues values) {
  return values.count() <= 1 ||
         values.bytes.drop_front(values.stride) == values.bytes.drop_back(values.stride);
}

Expected<int64_t> countElements(ArrayRef<int64_t> dims) {
  // Empty dimensions are left out of the bound, or the others could still overflow a stride.
  int64_t bound = 1;
  for (int64_t size : dims) {
    if (size == kDynamicDim)
      return refuse("a constant cannot have the dynamic shape {0}", formatShape(dims));
    if (MulOverflow(bound, std::max<int64_t>(size, 1), bound) || bound > kMaxElements)
      return refuse("the shape {0} is too large", formatShape(dims));
  }
  return is_contained(dims, 0) ? 0 : bound;
}

/// Packed strings are all their lengths, as varints, and then all their bytes.
Expected<SmallVector<StringRef>> unpackStrings(StringRef content, int64_t count) {
  DataExtractor data(content, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  DataExtractor::Cursor cursor(0);
  SmallVector<uint64_t> lengths;
  while (cursor && std::ssize(lengths) < count)
    lengths.push_back(data.getULEB128(cursor));
  auto strings = map_to_vector(lengths, [&](uint64_t size) { return data.getBytes(cursor, size); });
  if (errorToBool(cursor.takeError()))
    return refuse("{0} bytes do not hold {1} strings", content.size(), count);
  return strings;
}

} // namespace

Expected<mlir::Attribute> TensorDecoder::decode(const proto::TensorProto &tensor) {
  Expected<DType> dtype = readDType(tensor.dtype());
  if (!dtype)
    return dtype.takeError();
  Shape shape = readShape(tensor.tensor_shape());
  if (!shape)
    return refuse("a constant cannot have an unknown rank");
  Expected<int64_t> count = countElements(*shape);
  if (!count)
    return count.takeError();

  if (*dtype == DType::String)
    return decodeStrings(tensor, *count);
  mlir::Type element = storageType(*dtype, &context);
  if (!element)
    return refuse("constants of type {0} are not supported", stringifyDType(*dtype));
  return decodeNumbers(tensor, *dtype, mlir::RankedTensorType::get(*shape, element));
}

Expected<mlir::Attribute> TensorDecoder::decodeNumbers(const proto::TensorProto &tensor,
                                                       DType dtype, mlir::RankedTensorType type) {
  int64_t count = type.getNumElements();
  int64_t size = bytesPerElement(type.getElementType());
  StoredValues values = typedValues(tensor, dtype);
  if (const std::string &content = tensor.tensor_content(); !content.empty()) {
    if (std::ssize(content) != count * size)
      return refuse("{0} {1} takes {2} bytes, but the file has {3}", stringifyDType(dtype),
                    formatShape(type.getShape()), count * size, content.size());
    values = {content, static_cast<size_t>(size)};
  }

  if (count > 0 && areAllEqual(values)) {
    SmallVector<char> element(size);
    copyValues(values, dtype, size, element);
    return mlir::DenseElementsAttr::getFromRawBuffer(type, element);
  }
  if (Error error = impliedBytes.add((count - values.count()) * size))
    return error;
  return makeElements(type,
                      [&](MutableArrayRef<char> bytes) { copyValues(values, dtype, size, bytes); });
}

Expected<mlir::Attribute> TensorDecoder::decodeStrings(const proto::TensorProto &tensor,
                                                       int64_t count) {
  SmallVector<StringRef> stored(tensor.string_val().begin(), tensor.string_val().end());
  if (!tensor.tensor_content().empty())
    if (Error error = unpackStrings(tensor.tensor_content(), count).moveInto(stored))
      return error;
  if (Error error =
          impliedBytes.add((count - std::ssize(stored)) * int64_t{sizeof(mlir::Attribute)}))
    return error;

  SmallVector<mlir::Attribute> strings;
  for (StringRef text : stored)
    strings.push_back(mlir::StringAttr::get(&context, text));
  strings.resize(count, strings.empty() ? mlir::StringAttr::get(&context) : strings.back());
  return mlir::ArrayAttr::get(&context, strings);
}

} // namespace tfaot::importer
