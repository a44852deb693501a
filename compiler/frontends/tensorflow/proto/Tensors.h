#pragma once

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
  /// Accounts for bytes that the file implies, by repeating a last value, but does not hold.
  llvm::Error imply(int64_t bytes);

  mlir::MLIRContext &context;
  int64_t impliedBytes = 0;
};

} // namespace tfaot::importer
