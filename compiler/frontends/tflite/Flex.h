// A Flex op, or "select TensorFlow op", is a custom op that holds a TensorFlow node.

#pragma once

#include "compiler/frontends/tflite/format/Model.h"

namespace tfaot::tflite {

/// The name of its TensorFlow op, or an empty string if it is no Flex op.
llvm::StringRef flexKind(const Operator &op);

/// The node's attributes, with their defaults.
llvm::Expected<mlir::DictionaryAttr> readFlexAttributes(const Operator &op,
                                                        mlir::MLIRContext &context);

} // namespace tfaot::tflite
