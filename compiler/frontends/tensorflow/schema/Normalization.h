// What arithmetic ops do to pixels, as one affine function for each channel.

#pragma once

#include "compiler/frontends/tensorflow/schema/Traits.h"
#include "dialects/support/Elements.h"

#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace tfaot {

/// One number for all channels, or one for each.
using PerChannel = llvm::SmallVector<double, 4>;

/// Applies a TensorFlow op of arithmetic. Returns nothing for any other, or if the sizes differ.
inline std::optional<PerChannel> combineChannels(llvm::StringRef op, const PerChannel &left,
                                                 const PerChannel &right) {
  if (left.size() != right.size() && left.size() != 1 && right.size() != 1)
    return std::nullopt;
  PerChannel result;
  for (size_t channel = 0; channel < std::max(left.size(), right.size()); ++channel) {
    double a = left[channel % left.size()], b = right[channel % right.size()];
    if (hasTrait(op, Trait::Adds))
      result.push_back(a + b);
    else if (op == "Sub")
      result.push_back(a - b);
    else if (op == "Mul")
      result.push_back(a * b);
    else if (hasTrait(op, Trait::Divides))
      result.push_back(a / b);
    else
      return std::nullopt;
  }
  return result;
}

/// Returns nothing unless `value` is a tensor with no more elements than an image has channels.
inline std::optional<PerChannel> readChannels(mlir::Attribute value) {
  auto elements = llvm::dyn_cast_if_present<mlir::ElementsAttr>(value);
  if (!elements || elements.empty() || elements.size() > 4 ||
      !elements.getElementType().isIntOrFloat())
    return std::nullopt;
  PerChannel numbers;
  for (int64_t position = 0; position < elements.size(); ++position) {
    mlir::TypedAttr element = elementAt(elements, position);
    if (auto real = llvm::dyn_cast<mlir::FloatAttr>(element))
      numbers.push_back(real.getValueAsDouble());
    else
      numbers.push_back(llvm::cast<mlir::IntegerAttr>(element).getValue().signedRoundToDouble());
  }
  return numbers;
}

/// The function (x - mean) / deviation, which is known by its values at 0 and 1.
class Normalization {
public:
  /// This followed by `op`, with `constant` as the operand at `position`. Returns nothing unless
  /// that is affine and increasing.
  std::optional<Normalization> then(llvm::StringRef op, const PerChannel &constant,
                                    size_t position) const {
    if (position == 0 && hasTrait(op, Trait::Divides))
      return std::nullopt;
    Normalization next = *this;
    for (PerChannel *values : {&next.atZero, &next.atOne}) {
      std::optional<PerChannel> result = position == 0 ? combineChannels(op, constant, *values)
                                                       : combineChannels(op, *values, constant);
      if (!result)
        return std::nullopt;
      *values = *result;
    }
    for (size_t channel = 0; channel < next.channels(); ++channel)
      if (!(next.deviation(channel) > 0) || !std::isfinite(next.mean(channel)))
        return std::nullopt;
    return next;
  }

  size_t channels() const { return atZero.size(); }
  double mean(size_t channel) const { return (0 - atZero[channel]) * deviation(channel); }
  double deviation(size_t channel) const { return 1 / (atOne[channel] - atZero[channel]); }

  bool operator==(const Normalization &) const = default;

private:
  PerChannel atZero{0}, atOne{1};
};

} // namespace tfaot
