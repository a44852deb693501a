// The inputs of --bench and --self-test when none are given.

#pragma once

#include "runtime/main/formats/OwnedTensor.h"

namespace tfaot::runtime {

/// Makes a tensor that fits `description`, the same every time.
bool makeUpInput(const tfaot_tensor &description, OwnedTensor &tensor, Error &error);

} // namespace tfaot::runtime
