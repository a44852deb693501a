#include "compiler/package/Tensors.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace tfaot {

/// Each type's name ends in its bits, but for that of bool.
static std::string nameOf(manifest::ElementType type) {
  return StringRef(manifest::EnumNameElementType(type)).lower();
}

bool isDynamic(const manifest::TensorT &tensor) { return is_contained(tensor.shape, -1); }

uint64_t bytesOf(const manifest::TensorT &tensor) {
  uint64_t bits = 8;
  StringRef(nameOf(tensor.type)).drop_until(isDigit).getAsInteger(10, bits);
  return bits / 8 * product_of(tensor.shape, uint64_t{1});
}

std::string describeType(const manifest::TensorT &tensor) {
  auto spell = [](int64_t size) { return size < 0 ? "?" : std::to_string(size); };
  return nameOf(tensor.type) + " " +
         (tensor.shape.empty() ? "scalar" : join(map_range(tensor.shape, spell), "x"));
}

} // namespace tfaot
