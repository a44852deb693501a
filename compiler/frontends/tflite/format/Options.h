#pragma once

#include "compiler/frontends/tflite/format/Model.h"

namespace tfaot::tflite {

/// The bytes of a custom op's options, whose meaning is up to that op.
constexpr llvm::StringLiteral kCustomOptionsAttr = "custom_options";

/// An operator's options, with their defaults, as the attributes of a `graph.node`. An enum becomes
/// its name, and a tensor type a `DType`.
mlir::NamedAttrList readOptions(const Operator &op, mlir::Builder &builder);

} // namespace tfaot::tflite
