#pragma once

#include "compiler/frontends/tensorflow/proto/TensorFlow.pb.h"
#include "compiler/frontends/tensorflow/schema/Traits.h"

#include <optional>

namespace tfaot::importer {

/// One tensor among a node's inputs or outputs.
struct Slot {
  const proto::OpDef::ArgDef *argument;
  /// Its position within that argument, which may be a list.
  int offset;
  /// DT_INVALID if the node lacks the attribute that gives it.
  proto::DataType type;
};

/// A node read by its op's definition. A query gives nothing if the op has no definition, or if
/// the node lacks an attribute that the answer depends on.
struct NodeView {
  llvm::StringRef name() const { return def->name(); }
  llvm::StringRef op() const { return def->op(); }
  bool is(Trait trait) const { return hasTrait(op(), trait); }
  /// The node's own value, or else the default, or else null.
  const proto::AttrValue *attr(llvm::StringRef key) const;

  std::optional<Slot> inputSlot(uint64_t index) const;
  std::optional<Slot> outputSlot(uint64_t index) const;
  std::optional<uint64_t> countOutputs() const;
  /// The index of the first tensor of the output argument `name`.
  std::optional<uint64_t> findOutput(llvm::StringRef name) const;

  const proto::NodeDef *def;
  const proto::OpDef *definition;
};

} // namespace tfaot::importer
