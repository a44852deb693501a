#include "runtime/main/MadeUpInputs.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

/// The first axis is taken for a batch. The others must survive a network's strides and poolings.
constexpr int64_t madeUpBatch = 1;
constexpr int64_t madeUpExtent = 64;

/// Fills with numbers in [0, 1). Multiples of the golden ratio spread evenly.
template <typename Float>
void fillFractions(Array<char> &bytes) {
  constexpr uint32_t goldenRatio = 0x9E3779B9;
  uint32_t fraction = 0;
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(Float)) {
    fraction += goldenRatio;
    auto value = static_cast<Float>((fraction >> 8) * 0x1p-24);
    memcpy(&bytes[offset], &value, sizeof(value));
  }
}

} // namespace

bool makeUpInput(const tfaot_tensor &description, OwnedTensor &tensor, Error &error) {
  tensor.type = description.type;
  for (int64_t dim : shapeOf(description)) {
    int64_t ifDynamic = tensor.shape.empty() ? madeUpBatch : madeUpExtent;
    if (!tensor.shape.push(dim < 0 ? ifDynamic : dim))
      return error.outOfMemory();
  }
  std::optional<size_t> bytes = byteSize(tensor.type, tensor.shape);
  if (!bytes || !tensor.bytes.resize(*bytes))
    return error.fail("no memory to make up input '%s' with shape %s; give a file for it",
                      description.name, formatShape(tensor.shape).data());

  // Integers may be indices, and only 0 is valid in every table.
  if (tensor.type == TFAOT_FLOAT32 || tensor.type == TFAOT_COMPLEX64)
    fillFractions<float>(tensor.bytes);
  else if (tensor.type == TFAOT_FLOAT64 || tensor.type == TFAOT_COMPLEX128)
    fillFractions<double>(tensor.bytes);
  else
    std::ranges::fill(tensor.bytes, 0);
  return true;
}

} // namespace tfaot::runtime
