// The options that several operators have.

#pragma once

#include "compiler/algorithms/Window.h"
#include "compiler/frontends/tflite/operators/Operands.h"

namespace tfaot::tflite {

/// Of `fused_activation_function`, which must only clamp.
Bounds activationBounds(const Node &node);
Expr clampTo(Bounds bounds, const Expr &x);
/// Applies it to a tensor that is not quantized.
Tensor activate(const Node &node, const Tensor &x);
/// The activation of a recurrent layer, which may also be tanh.
Expr recurrentActivation(const Node &node, const Expr &x);

/// An option that must be at least 1.
Index positiveOption(const Node &node, const llvm::Twine &name,
                     std::optional<int64_t> fallback = {});
/// For two or three spatial axes.
WindowOptions windowOptions(const Node &node, size_t axes = 2);

/// The keys of a FlexBuffer map, by the type to read each as. Converters differ in what they write.
struct OptionKeys {
  llvm::ArrayRef<llvm::StringRef> integers, floats, bools;
};
/// The node, with those of a custom op's options that it has as attributes.
Node withMapOptions(const Node &node, const OptionKeys &keys);
/// The same where they are a C struct of ints. `padding` and `fused_activation_function` are enums.
Node withStructOptions(const Node &node, llvm::ArrayRef<llvm::StringRef> fields);

} // namespace tfaot::tflite
