// Lowering an op for complex numbers by way of its lowering for real ones.

#pragma once

#include "compiler/lowering/Node.h"

namespace tfaot {

enum class Part : uint8_t { Real, Imaginary };

/// One part of a complex tensor, or of a list of them. Any other edge is left as it is.
Edge partOf(const Edge &edge, Part part);
/// The reverse. The shapes must be equal at run time.
Edge joinParts(const Edge &real, const Edge &imaginary);

/// For each input, the contents of its resource, or nothing.
Edges resourcesOf(const Node &node);

/// Lowers the node as if it were of the op `kind`, for real numbers.
Results lowerAs(llvm::StringRef kind, const Node &node);
/// Applies the node's lowering for real numbers to other inputs.
Results lowerOn(const Node &node, llvm::ArrayRef<Edge> inputs);
/// Lowers it once for each part, which is right if the op only moves and adds its numbers.
Results lowerByParts(const Node &node);

} // namespace tfaot
