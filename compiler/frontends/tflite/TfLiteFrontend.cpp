#include "compiler/frontends/tflite/TfLiteFrontend.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tflite/Emit.h"
#include "dialects/support/Ports.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using tfaot::importer::quote;
using tfaot::importer::refuse;

namespace tfaot::tflite {
namespace {

Expected<Model> readModel(StringRef path, mlir::MLIRContext &context) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> file =
      MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return createFileError(path, file.getError());
  Expected<Model> model = Model::read(std::move(*file), context);
  if (!model)
    return refuse("cannot read the TensorFlow Lite model {0}: {1}", quote(path),
                  toString(model.takeError()));
  return model;
}

Error refuseLibTensorFlow(StringRef path) {
  return refuse("{0} is a TensorFlow Lite model, which no application of libtensorflow can load; "
                "use --emit=shared",
                quote(path));
}

class TfLiteFrontend : public Frontend {
public:
  bool recognizes(StringRef header) const override {
    return header.substr(sizeof(flatbuffers::uoffset_t)).starts_with(schema::ModelIdentifier());
  }

  Expected<mlir::OwningOpRef<mlir::ModuleOp>>
  importModel(StringRef path, const ImportOptions &options,
              mlir::MLIRContext &context) const override {
    if (!options.checkpoint.empty() || !options.tags.empty())
      return refuse("a TensorFlow Lite model has neither a checkpoint nor tags; leave out "
                    "--checkpoint and --tags");
    context.loadDialect<graph::GraphDialect>();
    Expected<Model> model = readModel(path, context);
    if (!model)
      return model.takeError();
    Expected<std::vector<Boundary>> boundaries = chooseBoundaries(*model, options);
    if (!boundaries)
      return boundaries.takeError();

    mlir::Builder builder(&context);
    mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(builder.getUnknownLoc());
    auto fingerprint = static_cast<int64_t>(xxh3_64bits(model->file->getBuffer()));
    module->getOperation()->setAttr(kFingerprintAttr, builder.getI64IntegerAttr(fingerprint));
    if (Error error = emitSignatures(*module, *model, *boundaries))
      return error;
    return module;
  }

  bool belongsToModel(StringRef file, StringRef path, const ImportOptions &) const override {
    return sys::fs::equivalent(file, path);
  }

  Error planCalls(StringRef path, ImportOptions &, mlir::MLIRContext &) const override {
    return refuseLibTensorFlow(path);
  }

  Error describeOriginal(StringRef path, const ImportOptions &, mlir::ModuleOp,
                         manifest::ManifestT &) const override {
    return refuseLibTensorFlow(path);
  }
};

} // namespace
} // namespace tfaot::tflite

const tfaot::Frontend &tfaot::tfLiteFrontend() {
  static const tflite::TfLiteFrontend frontend;
  return frontend;
}
