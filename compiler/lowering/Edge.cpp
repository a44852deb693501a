#include "compiler/lowering/Edge.h"

#include "compiler/lowering/TensorList.h"

using namespace tfaot;

Edge::Edge(TensorList list) : value(std::make_shared<const TensorList>(std::move(list))) {}

const TensorValue &Edge::tensorValue() const {
  static const TensorValue none;
  const auto *held = std::get_if<TensorValue>(&value);
  return held ? *held : none;
}

const TensorList *Edge::list() const {
  const auto *held = std::get_if<std::shared_ptr<const TensorList>>(&value);
  return held ? held->get() : nullptr;
}

std::string Edge::kind() const {
  if (tensor().exists())
    return llvm::formatv("a {0} tensor of rank {1}", dtype(), tensor().rank());
  if (list())
    return "a list of tensors";
  if (handle())
    return "a handle";
  return unusable() ? unusable()->description : "not a tensor";
}

DType Edge::dtype() const {
  if (imaginary().exists())
    return tensor().dtype() == DType::Float32 ? DType::Complex64 : DType::Complex128;
  return tensor().dtype();
}

bool Edge::is(const Edge &other) const {
  return tensor().value() == other.tensor().value() &&
         imaginary().value() == other.imaginary().value() && list() == other.list() &&
         hasSameHandle(other);
}

bool Edge::hasSameHandle(const Edge &other) const {
  return handle() && other.handle() ? *handle() == *other.handle() : handle() == other.handle();
}

Edge Edge::withParts(Tensor real, Tensor imaginary) const {
  return TensorValue{std::move(real), std::move(imaginary), tensorValue().variable};
}
