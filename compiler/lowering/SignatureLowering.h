// Turns a signature into a function.

#pragma once

#include "compiler/lowering/Node.h"
#include "compiler/lowering/Path.h"
#include "compiler/lowering/State.h"
#include "compiler/lowering/SubgraphFlags.h"

namespace tfaot {

/// A refusal of a node that is supported, but is certain to fail if it runs.
struct CertainFailure : Refusal {};

/// The name that the model gives the node.
llvm::StringRef nodeName(mlir::Operation *op);

/// The rank that its users need of an input whose placeholder has no shape.
std::optional<int64_t> inferRank(graph::InputOp input);

/// Says which limit the rank, or the fixed dimensions alone, are beyond.
std::optional<std::string> findExcess(Indices shape);

class SignatureLowering {
public:
  enum class Program : uint8_t { Whole, Partial };

  SignatureLowering(graph::SignatureOp signature, State &state, Program program = Program::Whole)
      : state(state), signature(signature), program(program) {}

  /// The function takes the inputs, a partial program's flags, the seed if it needs one, and the
  /// state. It returns the outputs, and then what it changes of the state. Throws a `Refusal`.
  mlir::OwningOpRef<mlir::func::FuncOp> run();

  /// What a reference refers to now. Any other edge is itself.
  const Edge &snapshot(const Edge &edge) const {
    return edge.isReference() ? resources[edge.handle()->resource] : edge;
  }
  const Edge &snapshot(Edge &&) const = delete;

  /// Learns from a requirement: an input's dynamic dimension that must equal a constant is static.
  void noteEqual(const Index &a, const Index &b);

  /// What each value of the graph has become, and where it is alive.
  struct Lowered {
    Edge edge;
    Path path;
  };
  llvm::DenseMap<mlir::Value, Lowered> edges;
  /// The contents of each resource, at the node that is being lowered.
  Edges resources;
  State &state;
  SubgraphFlags flags;

private:
  void findInputShapes();
  mlir::OwningOpRef<mlir::func::FuncOp> lowerFunction();
  void declareInputs(mlir::func::FuncOp function);
  void declareSeed(mlir::func::FuncOp function);
  void declareState(mlir::func::FuncOp function);
  void returnOutputs(mlir::func::FuncOp function, llvm::ArrayRef<Edge> outputs);

  graph::SignatureOp signature;
  Program program;
  llvm::SmallVector<llvm::SmallVector<int64_t>> inputShapes;
  Edges stateAtEntry;
  bool learnedInputShape = false;
};

/// `path` is where the loop runs.
Results lowerLoop(graph::WhileOp loop, llvm::ArrayRef<Edge> inits, const Path &path,
                  SignatureLowering &signature);

} // namespace tfaot
