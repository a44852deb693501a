// Changing a variable, whether it is a resource or a reference. `Node::input` reads one.

#pragma once

#include "compiler/lowering/OpTable.h"

namespace tfaot {

/// What an input holds, whether it is a handle or a variable that is taken for a constant.
const Edge &valueOfVariable(const Node &node, size_t number);

/// The type and the shape must be the variable's.
void writeVariable(const Node &node, size_t number, const Tensor &value);

/// Adds an op that changes variables, once for references and once for resources. The op for
/// references returns its first input. An empty name leaves that op out.
void addUpdate(OpTable &ops, const llvm::Twine &onReference, const llvm::Twine &onResource,
               Arithmetic arithmetic, const std::function<void(const Node &)> &update);

} // namespace tfaot
