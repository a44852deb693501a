#include "compiler/lowering/ElementTypes.h"

#include "compiler/lowering/Encoding.h"
#include "compiler/lowering/OpTable.h"
#include "compiler/lowering/Parts.h"
#include "compiler/lowering/TensorList.h"

using namespace mlir;
using namespace tfaot;

static const OpEntry &entryOf(const Node &node) { return *OpTable::get().find(node.kind()); }

/// Integer attributes have 64 bits, and types 32.
static std::optional<DType> typeIn(Attribute attribute) {
  if (auto list = dyn_cast_if_present<ArrayAttr>(attribute); list && list.size() == 1)
    attribute = list[0];
  auto number = dyn_cast_if_present<IntegerAttr>(attribute);
  return number && number.getType().isInteger(32) ? symbolizeDType(number.getInt()) : std::nullopt;
}

static bool meetsComplex(const Node &node) {
  for (size_t number = 0; number < node.inputCount(); ++number) {
    const Edge &edge = node.edge(number).handle() ? node.contents(number) : node.edge(number);
    if (edge.imaginary().exists() || (edge.list() && edge.list()->imaginary.exists()))
      return true;
  }
  return llvm::any_of(node.attrs(), [](NamedAttribute attribute) {
    return isComplex(typeIn(attribute.getValue()).value_or(DType::Float32));
  });
}

static Results lowerAnyNumbers(const Node &node) {
  if (entryOf(node).isFree || !meetsComplex(node))
    return lowerAs(node.kind(), node);
  if (auto lower = OpTable::get().findComplex(node.kind()))
    return lower(node);
  if (entryOf(node).arithmetic == Arithmetic::General)
    node.refuse("this op is not supported for complex numbers");
  return lowerByParts(node);
}

static Edge converted(const Edge &edge, DType dtype) {
  const Tensor &x = edge.tensor();
  return edge.withTensor(map(x.shape(), [&](Indices i) { return convert(x(i), dtype); }));
}

static bool holdsHalves(const Edge &edge) { return edge.tensor().exists() && isHalf(edge.dtype()); }

static Edge widened(const Edge &edge) {
  return holdsHalves(edge) ? converted(edge, DType::Float32) : edge;
}

/// The op sees its halves as float32, in its inputs and in the resources that they name.
static Results lowerInFloat32(const Node &node) {
  Edges stored = resourcesOf(node);
  Edges inputs;
  for (auto [number, resource] : llvm::enumerate(stored)) {
    inputs.push_back(widened(node.edge(number)));
    if (holdsHalves(resource))
      node.assign(number, widened(resource));
  }
  Edges given = resourcesOf(node);
  Results results = lowerAnyNumbers(node.withInputs(inputs));
  for (auto [number, before, wide, after] : llvm::enumerate(stored, given, resourcesOf(node)))
    if (holdsHalves(before))
      node.assign(number, after.is(wide) ? before : converted(after, before.dtype()));
  return results;
}

Results tfaot::lowerForItsTypes(const Node &node) {
  const OpEntry &entry = entryOf(node);
  if (entry.isDelegating)
    return entry.lower(node);
  bool keepsHalves = entry.isFree || entry.arithmetic == Arithmetic::None || entry.readsStoredBits;
  Results results = keepsHalves ? lowerAnyNumbers(node) : lowerInFloat32(node);
  for (auto [edge, dtype] : llvm::zip(results, node.resultTypes()))
    if (isHalf(dtype) && edge.tensor().exists() && edge.dtype() == DType::Float32)
      edge = converted(edge, dtype);
  return results;
}
