// Flattens TensorFlow 2's functions into the graph. A call becomes a copy of its function, a While
// becomes a frame (Frames.h), and an If or a Case becomes pivots and Joins (Branches.h).
// The copy of `node` for `call` is named `call>node`.

#pragma once

#include "compiler/frontends/tensorflow/graph/Branches.h"
#include "compiler/frontends/tensorflow/graph/FunctionBody.h"

namespace tfaot::importer {

class Inliner {
public:
  Inliner(FlatGraph &graph, proto::FunctionDefLibrary library);

  /// Inlines the calls that `roots` reach, and returns the nodes that they then reach. Passes over
  /// inputs that the graph lacks, which pruning reports.
  llvm::Expected<std::vector<NodeId>> inlineFrom(llvm::ArrayRef<Port> roots);

  llvm::ArrayRef<InlinedConditional> conditionals() const { return inlinedConditionals; }

private:
  using Names = std::vector<std::string>;

  /// A node that is being replaced.
  struct Call {
    NodeView node;
    std::string prefix;
    Names arguments;
    /// A control input for all that replaces the node. It carries its frame and its deadness.
    std::string start;
  };
  /// What stands for a call: a node for each result, and one that follows all its side effects.
  struct Expansion {
    Names results;
    std::string done;
  };
  struct Branch {
    std::string name;
    const proto::NameAttrList &callee;
  };
  using Expander = llvm::Expected<Expansion> (Inliner::*)(const Call &);

  /// Null if the op calls nothing.
  Expander expanderFor(llvm::StringRef op) const;
  llvm::Error expand(NodeId id, Expander expander);
  llvm::Expected<Expansion> expandCall(const Call &call);
  /// `tf.Assert` puts itself in the false branch of an If on its own condition. That branch can run
  /// in either case.
  bool isGuardedAssert(const Call &call) const;
  llvm::Expected<Expansion> expandIf(const Call &call);
  llvm::Expected<Expansion> expandCase(const Call &call);
  llvm::Expected<Expansion> expandBranches(const Call &call, llvm::StringRef selectorOp,
                                           llvm::ArrayRef<Branch> branches);
  llvm::Expected<Expansion> expandWhile(const Call &call);

  /// The function that an attribute names, or null.
  const proto::FunctionDef *find(const proto::NameAttrList &callee) const;
  llvm::Expected<Expansion> copyFunction(const proto::NameAttrList &callee, const Call &call);
  llvm::Error chargeBudget(const proto::FunctionDef &function);
  /// Returns `name`.
  std::string addNode(std::string name, llvm::StringRef op, llvm::ArrayRef<std::string> inputs);
  NodeId lastNode() const { return graph.size() - 1; }

  FlatGraph &graph;
  proto::FunctionDefLibrary library;
  FunctionBody::Functions functions;
  std::vector<InlinedConditional> inlinedConditionals;
  bool hasSwitches;
  /// For each node, how many calls it lies within.
  std::vector<unsigned> depths;
  /// What has been copied, less the size of the library.
  int64_t repeatedNodes = 0;
  int64_t repeatedBytes = 0;
};

} // namespace tfaot::importer
