#pragma once

#include "compiler/import/TensorFlow.pb.h"

#include "llvm/ADT/StringMap.h"

#include <optional>
#include <string>
#include <vector>

namespace tfaot::importer {

/// Translates a function's nodes into those of a graph, with a prefix before each name. A function
/// spells a tensor `node:output_name:0`, and a graph `node:1`.
class FunctionBody {
public:
  using Functions = llvm::StringMap<const proto::FunctionDef *>;

  FunctionBody(const proto::FunctionDef &function, const Functions &library,
               llvm::StringRef prefix);

  /// `callee` gives the values of the function's own attributes.
  proto::NodeDef copy(const proto::NodeDef &node, const proto::NameAttrList &callee) const;
  std::string result(int index) const { return translate(returned(index)); }
  /// Control inputs for the nodes that run even if no result needs them.
  std::vector<std::string> effects() const;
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
  std::optional<unsigned> positionOf(const proto::NodeDef &node, llvm::StringRef output) const;
  std::string translate(llvm::StringRef spelling) const;

  const proto::FunctionDef &function;
  const Functions &library;
  std::string prefix;
  llvm::StringMap<const proto::NodeDef *> nodes;
  llvm::StringMap<llvm::StringRef> results;
};

/// The nodes of one copy, with those for its arguments and results.
int64_t countNodes(const proto::FunctionDef &function);

/// Whether the op writes to the variable that is its first input.
bool changesVariable(llvm::StringRef op);

} // namespace tfaot::importer
