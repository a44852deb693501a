#pragma once

#include "compiler/frontends/tflite/format/Model.h"

namespace tfaot::tflite {

/// Gives the subgraphs' inputs the normalization of their pictures, and the outputs their labels.
/// `bytes` is the model's buffer TFLITE_METADATA.
llvm::Error applyMetadata(llvm::StringRef bytes, Model &model);

} // namespace tfaot::tflite
