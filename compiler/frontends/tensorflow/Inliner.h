// Rewrites what TensorFlow 2 says with functions as TensorFlow 1 would have said it: a call becomes
// a copy of its function, an If or a Case becomes Switch and Merge, and a While becomes a frame.
// The copy of `node` for `call` is named `call>node`.

#pragma once

#include "compiler/frontends/tensorflow/FlatGraph.h"
#include "compiler/frontends/tensorflow/FunctionBody.h"

namespace tfaot::importer {

class Inliner {
public:
  /// `ops` are the definitions that the file has of its ops. They must outlive this.
  Inliner(FlatGraph &graph, proto::FunctionDefLibrary library, const proto::OpList &ops);

  /// Inlines the calls that `roots` reach, and returns the nodes that they then reach. Passes over
  /// inputs that the graph lacks, which pruning reports.
  llvm::Expected<std::vector<NodeId>> inlineFrom(llvm::ArrayRef<Port> roots);

private:
  using Names = std::vector<std::string>;

  /// A node that is being replaced.
  struct Call {
    Node node;
    std::string prefix;
    Names arguments;
    /// A control input for all that replaces the node. It carries the node's frame and its death.
    std::string start;
  };
  /// What stands for a call: a node for each result, and one that follows all its side effects.
  struct Expansion {
    Names results;
    std::string done;
  };
  /// One branch of a conditional, and a tensor that is alive where it is taken.
  struct Arm {
    std::string name;
    const proto::NameAttrList &callee;
    std::string gate;
  };
  using Expander = llvm::Expected<Expansion> (Inliner::*)(const Call &);

  /// Null if the node calls nothing.
  Expander expanderFor(const Node &node) const;
  llvm::Error expand(NodeId id, Expander expander);
  llvm::Expected<Expansion> expandCall(const Call &call);
  /// `tf.Assert` puts itself in the false branch of an If on its own condition. That branch can run
  /// in either case.
  bool isGuardedAssert(const Call &call) const;
  llvm::Expected<Expansion> expandIf(const Call &call);
  llvm::Expected<Expansion> expandCase(const Call &call);
  llvm::Expected<Expansion> expandArms(const Call &call, llvm::ArrayRef<Arm> arms);
  llvm::Expected<Expansion> expandWhile(const Call &call);

  /// The function that an attribute names, or null.
  const proto::FunctionDef *find(const proto::NameAttrList &callee) const;
  llvm::Expected<Expansion> copyFunction(const proto::NameAttrList &callee, const Call &call);
  llvm::Error spend(const proto::FunctionDef &function);
  /// Returns `name`.
  std::string addNode(std::string name, llvm::StringRef op, llvm::ArrayRef<std::string> inputs);

  FlatGraph &graph;
  proto::FunctionDefLibrary library;
  FunctionBody::Definitions definitions;
  bool hasSwitches;
  /// For each node, how many calls it lies within.
  std::vector<unsigned> depths;
  /// What has been copied, less the size of the library.
  int64_t repeatedNodes = 0;
  int64_t repeatedBytes = 0;
};

} // namespace tfaot::importer
