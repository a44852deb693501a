// A GraphDef with its nodes numbered and found by name. Every kind of model becomes one of these.

#pragma once

#include "compiler/frontends/tensorflow/schema/NodeView.h"
#include "compiler/frontends/tensorflow/schema/OpDefinitions.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace tfaot::importer {

/// A node's position in the file.
using NodeId = unsigned;

/// One output of a node.
struct Port {
  NodeId node;
  unsigned index;

  bool operator==(const Port &) const = default;
};

/// The ops that the importer itself gives a meaning to.
enum class Role : uint8_t {
  Plain,
  Placeholder,
  Enter,
  Merge,
  Switch,
  LoopCond,
  NextIteration,
  Exit,
  /// A result of an inlined If or Case. See Branches.h.
  Join
};

struct Node : NodeView {
  /// The nodes that it reads or waits for.
  llvm::SmallVector<NodeId> dependencies() const;

  Role role;

  // Pruning fills these in, for the nodes that it keeps.
  llvm::SmallVector<Port, 2> inputs;
  llvm::SmallVector<NodeId, 0> controls;
  /// One past the last output that is used.
  unsigned numResults = 0;
  /// The positions of inputs that stand for a variable's present value, and those variables.
  llvm::SmallVector<std::pair<unsigned, NodeId>, 0> lateReads;
};

class FlatGraph {
public:
  FlatGraph(proto::GraphDef graph, OpDefinitions ops);
  FlatGraph(const FlatGraph &) = delete;
  FlatGraph &operator=(const FlatGraph &) = delete;

  Node &operator[](NodeId id) { return nodes[id]; }
  const Node &operator[](NodeId id) const { return nodes[id]; }
  proto::NodeDef &mutableDef(NodeId id) { return *file.mutable_node(static_cast<int>(id)); }
  size_t size() const { return nodes.size(); }
  auto ids() const { return llvm::seq<NodeId>(nodes.size()); }
  /// Reads a node that need not be in the graph by its op's definition.
  NodeView view(const proto::NodeDef &def) const { return {&def, ops.find(def.op())}; }

  /// The tensor spelled `node` or `node:1`; `^node` gives the node's first. Ignores cuts.
  std::optional<Port> find(llvm::StringRef spelling) const;
  /// Fails if the port's node is not the only one of its name, or cannot have that output.
  llvm::Error check(Port port) const;

  /// Adds a node that can be found by name. Invalidates references to nodes.
  NodeId add(proto::NodeDef def);
  /// Turns an inlined call into a NoOp that waits for the node `done`.
  void retireCall(NodeId id, llvm::StringRef done);
  /// Makes the users of a call's result read the node that computes it, unless it is cut.
  void forward(Port result, NodeId source) { forwarded[{result.node, result.index}] = source; }
  /// Makes the users of `port` read a new node instead. Invalidates references to nodes.
  NodeId cut(Port port, proto::NodeDef replacement);
  /// What the users of `port` read.
  Port afterCuts(Port port) const;
  /// Whether any output of the node is cut.
  bool isCut(NodeId id) const { return cuts.contains(id); }
  /// Whether the node is not one of the file's.
  bool isReplacement(NodeId id) const { return id >= numFileNodes; }

private:
  struct NameEntry {
    NodeId node;
    bool isAmbiguous;
  };

  NodeId addNamed(const proto::NodeDef &def);

  /// It has the nodes in the order of their ids.
  proto::GraphDef file;
  OpDefinitions ops;
  NodeId numFileNodes;
  std::vector<Node> nodes;
  llvm::StringMap<NameEntry> names;
  /// For a node, the replacement of each output that is cut.
  llvm::DenseMap<NodeId, llvm::SmallDenseMap<unsigned, NodeId>> cuts;
  llvm::DenseMap<std::pair<NodeId, unsigned>, NodeId> forwarded;
};

/// Adds an attribute that `node` does not have yet.
proto::AttrValue &addAttr(proto::NodeDef &node, llvm::StringRef key);

} // namespace tfaot::importer
