// Resource variables get their first values from the subgraph that CALL_ONCE runs.

#pragma once

#include "compiler/frontends/tflite/format/Model.h"

namespace tfaot::tflite {

/// The name under which VAR_HANDLE operators share a variable.
std::string variableName(const Operator &handle);

/// The constant that each variable starts as. One that starts as anything else is left out.
llvm::StringMap<const TensorInfo *> findInitialValues(const Model &model);

} // namespace tfaot::tflite
