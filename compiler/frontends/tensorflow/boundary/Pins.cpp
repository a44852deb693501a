#include "compiler/frontends/tensorflow/boundary/Pins.h"

#include "compiler/frontends/Errors.h"

using namespace llvm;

namespace tfaot::importer {

static Error storeBool(StringRef text, proto::TensorProto &tensor) {
  bool isTrue = text.equals_insensitive("true") || text == "1";
  if (!isTrue && !text.equals_insensitive("false") && text != "0")
    return refuse("true or false");
  tensor.add_bool_val(isTrue);
  return Error::success();
}

static Error storeFloat(StringRef text, mlir::FloatType type, proto::TensorProto &tensor) {
  APFloat value(type.getFloatSemantics());
  Expected<APFloat::opStatus> status = value.convertFromString(text, APFloat::rmNearestTiesToEven);
  if (errorToBool(status.takeError()) || (*status & APFloat::opOverflow))
    return refuse("a number within that type's range");
  if (type.isF64())
    tensor.add_double_val(value.convertToDouble());
  else if (type.isF32())
    tensor.add_float_val(value.convertToFloat());
  else
    tensor.add_half_val(static_cast<int32_t>(value.bitcastToAPInt().getZExtValue()));
  return Error::success();
}

static Error storeUnsigned(StringRef text, unsigned bits, proto::TensorProto &tensor) {
  uint64_t value = 0;
  if (text.getAsInteger(10, value) || !isUIntN(bits, value))
    return refuse("an integer from 0 to {0}", maxUIntN(bits));
  if (bits == 64)
    tensor.add_uint64_val(value);
  else if (bits == 32)
    tensor.add_uint32_val(value);
  else
    tensor.add_int_val(static_cast<int32_t>(value));
  return Error::success();
}

static Error storeSigned(StringRef text, unsigned bits, proto::TensorProto &tensor) {
  int64_t value = 0;
  if (text.getAsInteger(10, value) || !isIntN(bits, value))
    return refuse("an integer from {0} to {1}", minIntN(bits), maxIntN(bits));
  if (bits == 64)
    tensor.add_int64_val(value);
  else
    tensor.add_int_val(static_cast<int32_t>(value));
  return Error::success();
}

/// An error says what `text` should have been.
static Error store(StringRef text, DType dtype, mlir::Type storage, proto::TensorProto &tensor) {
  if (dtype == DType::Bool)
    return storeBool(text, tensor);
  if (auto real = dyn_cast<mlir::FloatType>(storage))
    return storeFloat(text, real, tensor);
  unsigned bits = storage.getIntOrFloatBitWidth();
  if (isUnsigned(dtype) || dtype == DType::QUInt8 || dtype == DType::QUInt16)
    return storeUnsigned(text, bits, tensor);
  return storeSigned(text, bits, tensor);
}

Expected<proto::NodeDef> makePin(const ImportOptions::Pin &pin, const TensorInfo &info,
                                 mlir::MLIRContext &context) {
  mlir::Type storage = storageType(info.dtype, &context);
  if (!storage || !storage.isIntOrFloat())
    return refuse("cannot set {0}: it is {1}, and only bools and real numbers can be set",
                  quote(pin.name), stringifyDType(info.dtype));
  std::vector<int64_t> dims = info.shape.value_or(std::vector<int64_t>());
  if (is_contained(dims, kDynamicDim))
    return refuse("cannot set {0}: its shape {1} is dynamic; leave it an input", quote(pin.name),
                  formatShape(dims));

  proto::NodeDef node;
  node.set_name(pin.name);
  node.set_op("Const");
  auto type = static_cast<proto::DataType>(info.dtype);
  addAttr(node, "dtype").set_type(type);
  proto::TensorProto &tensor = *addAttr(node, "value").mutable_tensor();
  tensor.set_dtype(type);
  writeShape(dims, *tensor.mutable_tensor_shape());
  if (Error error = store(pin.value, info.dtype, storage, tensor))
    return refuse("cannot set {0} to {1}: it is {2}, so give {3}", quote(pin.name),
                  quote(pin.value), stringifyDType(info.dtype), toString(std::move(error)));
  return node;
}

} // namespace tfaot::importer
