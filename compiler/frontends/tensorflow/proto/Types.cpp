#include "compiler/frontends/tensorflow/proto/Types.h"

#include "compiler/frontends/Errors.h"

using namespace llvm;

namespace tfaot::importer {

constexpr int kReferenceOffset = proto::DT_FLOAT_REF - proto::DT_FLOAT;

/// A quantized tensor is only its integers: the range that they stand for is passed beside it.
static DType withoutQuantization(DType dtype) {
  using enum DType;
  for (auto [quantized, plain] : {std::pair{QInt8, Int8},
                                  {QUInt8, UInt8},
                                  {QInt16, Int16},
                                  {QUInt16, UInt16},
                                  {QInt32, Int32}})
    if (dtype == quantized)
      return plain;
  return dtype;
}

Expected<DType> readDType(int type) {
  if (auto dtype = symbolizeDType(type > kReferenceOffset ? type - kReferenceOffset : type))
    return withoutQuantization(*dtype);
  return refuse("the element type {0} is not supported",
                proto::DataType_IsValid(type) ? proto::DataType_Name(type) : itostr(type));
}

Shape readShape(const proto::TensorShapeProto &shape) {
  if (shape.unknown_rank())
    return std::nullopt;
  std::vector<int64_t> dims;
  for (const auto &dim : shape.dim())
    dims.push_back(std::max(dim.size(), kDynamicDim));
  return dims;
}

void writeShape(const Shape &shape, proto::TensorShapeProto &target) {
  target.set_unknown_rank(!shape);
  if (shape)
    for (int64_t size : *shape)
      target.add_dim()->set_size(size);
}

std::string formatShape(ArrayRef<int64_t> dims) {
  auto spell = [](int64_t size) { return size == kDynamicDim ? "?" : itostr(size); };
  return dims.empty() ? "scalar" : join(map_range(dims, spell), "x");
}

} // namespace tfaot::importer
