// The first stage. A front end reads one family of model files into the graph dialect.

#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace tfaot {

namespace manifest {
struct ManifestT;
} // namespace manifest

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

/// `Frontends.cpp` lists them. Every error is a sentence for the user.
class Frontend {
public:
  static constexpr size_t kHeaderBytes = 4096;

  virtual ~Frontend() = default;

  /// `header` is the file's first `kHeaderBytes`. It is empty for a folder or a pipe.
  virtual bool recognizes(llvm::StringRef header) const = 0;

  /// Returns a module with a `graph.signature` for each signature that `options` choose.
  virtual llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>>
  importModel(llvm::StringRef path, const ImportOptions &options,
              mlir::MLIRContext &context) const = 0;

  /// Whether `file` is one of those that the model at `path` is made of, under any name.
  virtual bool belongsToModel(llvm::StringRef file, llvm::StringRef path,
                              const ImportOptions &options) const = 0;

  /// For --emit=libtensorflow, before importing: refuses a model that no application of
  /// libtensorflow could load, and adds to `options` the parts that such an application may run.
  virtual llvm::Error planCalls(llvm::StringRef path, ImportOptions &options,
                                mlir::MLIRContext &context) const = 0;

  /// For --emit=libtensorflow, after lowering: adds the model's files and nodes to a manifest that
  /// has its signatures already.
  virtual llvm::Error describeOriginal(llvm::StringRef path, const ImportOptions &options,
                                       mlir::ModuleOp lowered,
                                       manifest::ManifestT &manifest) const = 0;
};

} // namespace tfaot
