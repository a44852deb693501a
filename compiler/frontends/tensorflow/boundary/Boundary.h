// A signature's inputs and outputs: the command line's names, resolved to tensors of the graph.

#pragma once

#include "compiler/frontends/tensorflow/boundary/Signature.h"

namespace tfaot::importer {

struct Boundary {
  /// Placeholders, each named as the user spelled the tensor that it replaces.
  std::vector<NodeId> inputs;
  std::vector<Port> outputs;
  std::vector<std::string> outputNames;
};

/// Cuts `graph` at the inputs and pins of `options` and `signature`, and finds its outputs.
llvm::Expected<Boundary> cutGraph(FlatGraph &graph, const Signature &signature,
                                  const ImportOptions &options, mlir::MLIRContext &context);

} // namespace tfaot::importer
