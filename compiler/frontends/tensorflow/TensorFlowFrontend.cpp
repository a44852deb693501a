#include "compiler/frontends/tensorflow/TensorFlowFrontend.h"

#include "compiler/frontends/ForeignFormats.h"
#include "compiler/frontends/tensorflow/Import.h"
#include "compiler/frontends/tensorflow/files/ModelFiles.h"
#include "compiler/frontends/tensorflow/libtensorflow/Original.h"

using namespace llvm;

namespace tfaot {
namespace {

class TensorFlowFrontend : public Frontend {
public:
  /// A node's name may look like another format's magic number, so the first tag counts for more.
  bool recognizes(StringRef header) const override {
    return importer::startsLikeBinaryModel(header) || !identifyForeignFormat(header);
  }

  Expected<mlir::OwningOpRef<mlir::ModuleOp>>
  importModel(StringRef path, const ImportOptions &options,
              mlir::MLIRContext &context) const override {
    return importer::importModel(path, options, context);
  }

  bool belongsToModel(StringRef file, StringRef path, const ImportOptions &options) const override {
    return importer::belongsToModel(file, path, options);
  }

  Error planCalls(StringRef path, ImportOptions &options,
                  mlir::MLIRContext &context) const override {
    return importer::planCalls(path, options, context);
  }

  Error describeOriginal(StringRef path, const ImportOptions &options, mlir::ModuleOp lowered,
                         manifest::ManifestT &manifest) const override {
    return importer::describeOriginal(path, options, lowered, manifest);
  }
};

} // namespace

const Frontend &tensorFlowFrontend() {
  static const TensorFlowFrontend frontend;
  return frontend;
}

} // namespace tfaot
