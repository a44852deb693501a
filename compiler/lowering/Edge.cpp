#include "compiler/lowering/Edge.h"

#include "compiler/lowering/TensorList.h"

using namespace tfaot;

Edge::Edge(TensorList list) : list(std::make_shared<const TensorList>(std::move(list))) {}

std::string Edge::kind() const {
  if (tensor.exists())
    return llvm::formatv("a {0} tensor of rank {1}", dtype(), tensor.rank());
  if (list)
    return "a list of tensors";
  if (handle)
    return "a handle";
  return unusable.empty() ? "not a tensor" : unusable;
}

DType Edge::dtype() const {
  if (imaginary.exists())
    return tensor.dtype() == DType::Float32 ? DType::Complex64 : DType::Complex128;
  return half.value_or(tensor.dtype());
}

bool Edge::is(const Edge &other) const {
  return tensor.value() == other.tensor.value() && imaginary.value() == other.imaginary.value() &&
         list == other.list && handle == other.handle;
}
