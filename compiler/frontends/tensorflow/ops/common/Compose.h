#pragma once

#include "compiler/lowering/OpTable.h"

namespace tfaot {

/// Lowers the op `kind` as a part of `node`, with that node's name and attributes.
inline Results lowerAs(const Node &node, llvm::StringRef kind, llvm::ArrayRef<Edge> inputs) {
  const OpEntry *entry = OpTable::get().find(kind);
  if (!entry)
    node.refuse("is made of the op " + kind + ", which is not supported");
  return entry->lower(node.withInputs(inputs));
}

} // namespace tfaot
