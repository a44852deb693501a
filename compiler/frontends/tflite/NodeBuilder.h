// The nodes that single tensors and operators become.

#pragma once

#include "compiler/frontends/tflite/Boundary.h"

namespace tfaot::tflite {

using Values = llvm::SmallVector<mlir::Value>;

class NodeBuilder : public mlir::OpBuilder {
public:
  NodeBuilder(mlir::MLIRContext &context, const Model &model);

  mlir::Location locate(llvm::StringRef name) { return mlir::NameLoc::get(getStringAttr(name)); }
  /// A `QuantizationAttr` or `unit` for each tensor.
  mlir::ArrayAttr listQuantization(const Subgraph &subgraph, llvm::ArrayRef<TensorId> ids);

  /// Stands for an optional input that is left out.
  mlir::Value absent();
  /// A constant, or the state of a fused op.
  llvm::Expected<mlir::Value> stored(const TensorInfo &tensor);
  llvm::Expected<mlir::Value> pinned(const ImportOptions::Pin &pin, const TensorInfo &tensor);
  /// Any operator that runs no subgraph.
  llvm::Expected<Values> apply(const Subgraph &subgraph, const Operator &op,
                               mlir::ValueRange inputs);

private:
  mlir::Value source(llvm::StringRef name, llvm::StringRef kind, const mlir::NamedAttrList &attrs);
  /// With a `variable`'s name, it gives a handle to that.
  llvm::Expected<mlir::Value> declare(const TensorInfo &tensor, llvm::StringRef variable);
  llvm::Expected<mlir::DictionaryAttr> attributesOf(const Subgraph &subgraph, const Operator &op);

  llvm::StringMap<const TensorInfo *> initialValues;
  llvm::DenseMap<const TensorInfo *, mlir::ElementsAttr> decoded;
  /// Tensors may share a name, and variables must not.
  llvm::DenseMap<const TensorInfo *, size_t> stateNumbers;
};

} // namespace tfaot::tflite
