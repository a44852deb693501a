// The walk over a signature's nodes.

#pragma once

#include "compiler/ops/Node.h"

namespace tfaot {

/// The name that the model gives the node.
llvm::StringRef nodeName(mlir::Operation *op);

/// The rank that its users need of an input whose placeholder has no shape.
std::optional<int64_t> inferRank(graph::InputOp input);

class SignatureLowering {
public:
  explicit SignatureLowering(graph::SignatureOp signature) : signature(signature) {}

  /// Puts the function before the signature. Throws a `Refusal`.
  void run();

  /// Lowers the nodes of a region, and returns what it yields.
  llvm::SmallVector<Edge, 0> lowerRegion(mlir::Region &region, llvm::ArrayRef<Edge> arguments);

  /// Learns from a requirement: an input's open dimension that must equal a constant is not open.
  void noteEqual(const Index &a, const Index &b);

  std::vector<std::shared_ptr<TensorList>> lists;

private:
  void findInputShapes();
  mlir::OwningOpRef<mlir::func::FuncOp> lowerFunction();
  void declareInputs(mlir::func::FuncOp function);
  void returnOutputs(mlir::func::FuncOp function, llvm::ArrayRef<Edge> outputs);
  Results lower(mlir::Operation *op);
  Results lowerNode(graph::NodeOp op, llvm::ArrayRef<Edge> inputs);
  llvm::SmallVector<Edge, 0> edgesOf(mlir::ValueRange values) const;

  graph::SignatureOp signature;
  llvm::SmallVector<llvm::SmallVector<int64_t>> inputShapes;
  bool learnedInputShape = false;
  llvm::DenseMap<mlir::Value, Edge> edges;
};

Results lowerLoop(graph::WhileOp loop, llvm::ArrayRef<Edge> inits, SignatureLowering &signature);

} // namespace tfaot
