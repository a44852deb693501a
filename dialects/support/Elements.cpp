#include "dialects/support/Elements.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"

#include <atomic>
#include <cstring>

using namespace mlir;

/// Up to this size a constant is printed in place and shared with its equals.
constexpr int64_t kLargestInlineBytes = 256;
constexpr size_t kBlobAlignment = 64;

int64_t tfaot::bytesPerElement(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * bytesPerElement(complex.getElementType());
  return type.getIntOrFloatBitWidth() / 8;
}

ElementsAttr tfaot::makeElements(RankedTensorType type,
                                 function_ref<void(MutableArrayRef<char>)> fill) {
  int64_t size = type.getNumElements() * bytesPerElement(type.getElementType());
  if (size <= kLargestInlineBytes) {
    SmallVector<char, kLargestInlineBytes> bytes(size);
    fill(bytes);
    return DenseElementsAttr::getFromRawBuffer(type, bytes);
  }
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(size, kBlobAlignment);
  fill(blob.getMutableData());
  // MLIR would find a free name by trying all that are taken.
  static std::atomic<uint64_t> count = 0;
  return DenseResourceElementsAttr::get(type, "weights" + std::to_string(count++), std::move(blob));
}

ArrayRef<char> tfaot::storedBytes(ElementsAttr elements) {
  if (auto dense = dyn_cast<DenseElementsAttr>(elements))
    return dense.getRawData();
  return cast<DenseResourceElementsAttr>(elements).getData();
}

TypedAttr tfaot::elementAt(ElementsAttr elements, int64_t position) {
  Type type = elements.getElementType();
  size_t size = bytesPerElement(type);
  ArrayRef<char> bytes = storedBytes(elements);
  uint64_t word = 0;
  std::memcpy(&word, bytes.data() + (bytes.size() == size ? 0 : position * size), size);
  APInt bits(type.getIntOrFloatBitWidth(), word);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), bits));
  return IntegerAttr::get(type, bits);
}

void tfaot::releaseElements(ElementsAttr elements) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements))
    resource.getRawHandle().getResource()->setBlob(AsmResourceBlob());
}
