// The tensors of a manifest.

#pragma once

#include "runtime/abi/Manifest_generated.h"

namespace tfaot {

bool isDynamic(const manifest::TensorT &tensor);
/// Its shape must be static.
uint64_t bytesOf(const manifest::TensorT &tensor);
/// As in "float32 ?x224x224x3".
std::string describeType(const manifest::TensorT &tensor);

} // namespace tfaot
