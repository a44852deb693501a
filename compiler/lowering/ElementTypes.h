#pragma once

#include "compiler/lowering/Node.h"

namespace tfaot {

/// Lowers a node of a supported op. Its family need not know of halves or of complex numbers: see
/// `Encoding.h`.
Results lowerForItsTypes(const Node &node);

} // namespace tfaot
