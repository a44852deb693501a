#pragma once

#include "compiler/frontends/Frontend.h"
#include "compiler/frontends/tensorflow/proto/TensorFlow.pb.h"
#include "compiler/frontends/tensorflow/schema/OpDefinitions.h"

namespace tfaot::importer {

struct Model {
  OpDefinitions opDefinitions() const { return {meta.meta_info_def().stripped_op_list(), library}; }

  /// Its graph has at least one node. A bare GraphDef has nothing else here.
  proto::MetaGraphDef meta;
  /// The graph's functions, moved out of it.
  proto::FunctionDefLibrary library;
  /// The prefix of the files that should hold the variables; empty if nothing suggests one.
  std::string checkpoint;

  enum class Kind : uint8_t { GraphDef, MetaGraph, SavedModel } kind;
  /// The file that has the graph.
  std::string file;
  bool isText = false;
};

/// Reads the model at `path`, whose kind is told by content.
llvm::Expected<Model> readModel(llvm::StringRef path, const ImportOptions &options);

} // namespace tfaot::importer
