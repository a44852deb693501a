#pragma once

#include "compiler/frontends/Frontend.h"
#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

#include <map>

namespace tfaot::importer {

/// The names that a SavedModel gives to its inputs and outputs. Empty if none is in use.
struct Signature {
  using Tensors = std::map<std::string, proto::SignatureDef::TensorInfo, std::less<>>;

  std::string name = "main";
  Tensors inputs;
  Tensors outputs;
};

/// The signatures that `options` name, or else the model's default. None is used where the
/// options give the outputs and speak only of tensors.
llvm::Expected<std::vector<Signature>> chooseSignatures(const proto::MetaGraphDef &meta,
                                                        const FlatGraph &graph,
                                                        const ImportOptions &options);

/// Leaves out the inputs, pins and outputs that belong only to others among the `chosen`.
ImportOptions optionsFor(const Signature &signature, llvm::ArrayRef<Signature> chosen,
                         ImportOptions options);

} // namespace tfaot::importer
