#include "dialects/support/DType.h"

using namespace mlir;
using namespace tfaot;

#include "dialects/support/DTypeEnums.cpp.inc"

Type tfaot::storageType(DType dtype, MLIRContext *context) {
  Builder builder(context);
  switch (dtype) {
  case DType::Float16:
    return builder.getF16Type();
  case DType::BFloat16:
    return builder.getBF16Type();
  case DType::Float32:
    return builder.getF32Type();
  case DType::Float64:
    return builder.getF64Type();
  case DType::Complex64:
    return ComplexType::get(builder.getF32Type());
  case DType::Complex128:
    return ComplexType::get(builder.getF64Type());
  case DType::Bool:
  case DType::Int8:
  case DType::UInt8:
  case DType::QInt8:
  case DType::QUInt8:
    return builder.getI8Type();
  case DType::Int16:
  case DType::UInt16:
  case DType::QInt16:
  case DType::QUInt16:
    return builder.getI16Type();
  case DType::Int32:
  case DType::UInt32:
  case DType::QInt32:
    return builder.getI32Type();
  case DType::Int64:
  case DType::UInt64:
    return builder.getI64Type();
  case DType::String:
  case DType::Resource:
  case DType::Variant:
    break;
  }
  return {};
}

bool tfaot::isFloat(DType dtype) {
  return llvm::is_contained({DType::Float16, DType::BFloat16, DType::Float32, DType::Float64},
                            dtype);
}

bool tfaot::isHalf(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

bool tfaot::isUnsigned(DType dtype) {
  return llvm::is_contained(
      {DType::Bool, DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64}, dtype);
}
