// The numbers of a tensor of any type.

#pragma once

#include "runtime/support/Tensors.h"

namespace tfaot::runtime {

/// With that many significant digits, as %g does.
Text<32> spellReal(double value, int digits);

/// A complex element has two.
class Numbers {
public:
  explicit Numbers(const tfaot_tensor &tensor)
      : element(elementInfo(tensor.type)), data(static_cast<const char *>(tensor.data)),
        width(isComplex() ? element.bytes / 2 : element.bytes),
        count(byteSize(tensor.type, shapeOf(tensor)).value_or(0) / width) {}

  size_t size() const { return count; }
  bool isComplex() const { return element.kind == ElementKind::Complex; }

  double operator[](size_t index) const;
  uint64_t bitsAt(size_t index) const;
  /// Integers are always exact. With `isExact`, so are the digits of a float.
  Text<32> spell(size_t index, bool isExact) const;

private:
  int64_t signedAt(size_t index) const;

  const ElementInfo &element;
  const char *data;
  size_t width;
  size_t count;
};

} // namespace tfaot::runtime
