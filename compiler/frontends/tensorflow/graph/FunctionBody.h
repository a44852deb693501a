#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <optional>
#include <string>
#include <vector>

namespace tfaot::importer {

/// Translates a function's nodes into those of a graph, with a prefix before each name. A function
/// spells a tensor `node:output_name:0`, and a graph `node:1`.
class FunctionBody {
public:
  using Functions = llvm::StringMap<const proto::FunctionDef *>;

  FunctionBody(const proto::FunctionDef &function, const FlatGraph &graph, llvm::StringRef prefix);

  /// `callee` gives the values of the function's own attributes.
  proto::NodeDef copy(const proto::NodeDef &node, const proto::NameAttrList &callee) const;
  std::string result(int index) const { return translate(returned(index)); }
  /// Control inputs for the nodes that run even if no result needs them.
  std::vector<std::string> effects(const Functions &functions) const;
  /// The position of the argument that a result is, if it is one.
  std::optional<size_t> argumentReturned(int index) const {
    return argumentBehind(returned(index));
  }
  /// The positions of the arguments that the function asserts; or nothing if it does more than
  /// that, and hand on values.
  std::optional<std::vector<size_t>> assertedArguments() const;

private:
  std::optional<size_t> argumentBehind(llvm::StringRef spelling) const;
  llvm::StringRef returned(int index) const;
  bool hasUnnumberedOutputs(const proto::NodeDef &node) const;
  std::string translate(llvm::StringRef spelling) const;

  const proto::FunctionDef &function;
  const FlatGraph &graph;
  std::string prefix;
  llvm::StringMap<const proto::NodeDef *> nodes;
  llvm::StringMap<llvm::StringRef> results;
  /// For each node, the names of the outputs that the function reads.
  llvm::StringMap<llvm::StringSet<>> outputsRead;
};

/// Marks the copy of a node whose op has no definition and several outputs. Their order is unknown,
/// so all its readers are given output 0, and the graph must not be cut there.
constexpr llvm::StringLiteral kUnnumberedOutputsAttr = "_unnumbered_outputs";

/// The nodes of one copy, with those for its arguments and results.
int64_t countNodes(const proto::FunctionDef &function);

} // namespace tfaot::importer
