#pragma once

#include "compiler/frontends/ImpliedBytes.h"
#include "compiler/frontends/tensorflow/proto/Types.h"

namespace tfaot::importer {

/// Decodes the constants of one model.
class TensorDecoder {
public:
  explicit TensorDecoder(mlir::MLIRContext &context) : context(context) {}

  /// Returns elements of the tensor's `storageType`, or an array of strings.
  llvm::Expected<mlir::Attribute> decode(const proto::TensorProto &tensor);

private:
  llvm::Expected<mlir::Attribute> decodeNumbers(const proto::TensorProto &tensor, DType dtype,
                                                mlir::RankedTensorType type);
  llvm::Expected<mlir::Attribute> decodeStrings(const proto::TensorProto &tensor, int64_t count);

  mlir::MLIRContext &context;
  /// A constant may end in a value that stands for all the rest.
  ImpliedBytes impliedBytes;
};

} // namespace tfaot::importer
