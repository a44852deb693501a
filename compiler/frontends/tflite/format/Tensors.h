// The types, quantization and values of a file's tensors.

#pragma once

#include "compiler/frontends/tflite/format/Model.h"

namespace tfaot::tflite {

/// Nothing if tfaot has no such type.
std::optional<DType> dtypeOf(schema::TensorType type);

/// Leaves `name` and `data` to the caller. An error goes on from the tensor's name.
llvm::Expected<TensorInfo> readTensor(const schema::Tensor &tensor, mlir::MLIRContext &context);

/// How many more bytes a sparse constant or a variable has than the file holds of it.
int64_t countImpliedBytes(const TensorInfo &tensor, mlir::MLIRContext &context);

/// The dense elements of a constant of numbers, or the first value of a variable.
llvm::Expected<mlir::ElementsAttr> decodeConstant(const TensorInfo &tensor,
                                                  mlir::MLIRContext &context);

} // namespace tfaot::tflite
