// Writes small text graphs, imports them, and gives the outcome as text.

#pragma once

#include "compiler/frontends/Frontend.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace tfaot::test {

/// A NodeDef. `inputs` are separated by spaces, and `attrs` are made by `attr`.
std::string node(llvm::StringRef name, llvm::StringRef op, llvm::StringRef inputs = "",
                 llvm::StringRef attrs = "");
std::string attr(llvm::StringRef key, llvm::StringRef value);
/// A float32 Placeholder; `shape` is the inside of a TensorShapeProto.
std::string placeholder(llvm::StringRef name, llvm::StringRef shape = "unknown_rank: true");

/// The verified signature on one line, with each value called by its node's name:
///
///     x: float32[2]; y = Relu(x); yield y as y.
///
/// A refusal gives "error: " and its message.
std::string importPath(llvm::StringRef path, const ImportOptions &options = {});
std::string importBytes(llvm::StringRef bytes, const ImportOptions &options = {});

struct Case {
  std::string proves;
  std::string file;
  ImportOptions options;
  std::string expected;
};

/// Each case imports, to a signature that contains what is expected.
void expectImports(const std::vector<Case> &cases);
/// Each case is refused, with a message that contains what is expected.
void expectRefusals(const std::vector<Case> &cases);

} // namespace tfaot::test
