// The first stage: reads a model's files into the graph dialect.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace tfaot {

struct ImportOptions {
  struct Input {
    std::string name;
    /// -1 leaves a dimension as the model has it.
    std::optional<std::vector<int64_t>> shape;
  };
  struct Pin {
    std::string name;
    std::string value;
  };
  /// A signature that is made of tensors' names.
  struct Part {
    std::string name;
    std::vector<Input> inputs;
    std::vector<std::string> outputs;
  };

  std::vector<Input> inputs;
  std::vector<std::string> outputs;
  /// If there are any, they take the place of the inputs, the outputs and the signatures.
  std::vector<Part> parts;
  std::vector<Pin> pins;
  /// Each of these is empty if the choice is left to the model.
  std::vector<std::string> signatures;
  std::vector<std::string> tags;
  std::string checkpoint;
  /// Whether a caller will be able to ask for only some of a signature's outputs.
  bool findsSubgraphs = false;
};

/// Returns a module with a `graph.signature` for each that is chosen. An error is a sentence for
/// the user.
llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>>
importModel(llvm::StringRef path, const ImportOptions &options, mlir::MLIRContext &context);

/// Whether `file` is one that the model at `path` is made of, by any name.
bool belongsToModel(llvm::StringRef file, llvm::StringRef path, const ImportOptions &options);

} // namespace tfaot
