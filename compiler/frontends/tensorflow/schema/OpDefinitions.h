// The schema: each op's inputs, outputs, attributes, defaults and statefulness, whether tfaot
// supports it or not. Traits.h adds what TensorFlow's registry does not say.

#pragma once

#include "compiler/frontends/tensorflow/proto/TensorFlow.pb.h"

#include "llvm/ADT/StringMap.h"

namespace tfaot::importer {

/// The ops that one model may use: its functions, TensorFlow's own, and its custom ops.
class OpDefinitions {
public:
  /// `fileOps` are the definitions that a SavedModel or a MetaGraph carries.
  OpDefinitions(const proto::OpList &fileOps, const proto::FunctionDefLibrary &library);

  /// Null for a custom op in a bare GraphDef. A registered op is parsed when it is first found.
  const proto::OpDef *find(llvm::StringRef op) const;

private:
  mutable llvm::StringMap<proto::OpDef> definitions;
};

} // namespace tfaot::importer
