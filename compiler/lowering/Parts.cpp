#include "compiler/lowering/Parts.h"

#include "compiler/lowering/OpTable.h"
#include "compiler/lowering/TensorList.h"

using namespace mlir;
using namespace tfaot;

Edge tfaot::partOf(const Edge &edge, Part part) {
  if (edge.imaginary().exists())
    return edge.withParts(part == Part::Real ? edge.tensor() : edge.imaginary(), {});
  if (!edge.list() || !edge.list()->imaginary.exists())
    return edge;
  TensorList list = *edge.list();
  Tensor imaginary = std::exchange(list.imaginary, {});
  if (part == Part::Imaginary)
    list.storage = imaginary;
  return list;
}

Edge tfaot::joinParts(const Edge &real, const Edge &imaginary) {
  if (real.list() && real.list()->hasStorage()) {
    TensorList list = *real.list();
    list.imaginary = reshape(imaginary.list()->storage, list.storage.shape());
    return list;
  }
  if (real.tensor().exists() && isFloat(real.tensor().dtype()))
    return real.withParts(real.tensor(), reshape(imaginary.tensor(), real.tensor().shape()));
  return real;
}

Results tfaot::lowerAs(StringRef kind, const Node &node) {
  return OpTable::get().find(kind)->lower(node);
}

Results tfaot::lowerOn(const Node &node, ArrayRef<Edge> inputs) {
  return lowerAs(node.kind(), node.withInputs(inputs));
}

Edges tfaot::resourcesOf(const Node &node) {
  Edges resources(node.inputCount());
  for (auto [number, resource] : llvm::enumerate(resources))
    if (node.edge(number).handle())
      resource = node.contents(number);
  return resources;
}

static void assignResources(const Node &node, ArrayRef<Edge> resources) {
  for (auto [number, resource] : llvm::enumerate(resources))
    if (node.edge(number).handle())
      node.assign(number, resource);
}

namespace {

/// What a node makes of one part of its inputs, and of the resources that they name.
struct LoweredPart {
  LoweredPart(const Node &node, ArrayRef<Edge> resourcesBefore, Part part) {
    Edges inputs;
    Edges given;
    for (auto [number, resource] : llvm::enumerate(resourcesBefore)) {
      inputs.push_back(partOf(node.edge(number), part));
      given.push_back(partOf(resource, part));
    }
    assignResources(node, given);
    given = resourcesOf(node);
    results = lowerOn(node, inputs);
    resources = resourcesOf(node);
    changesResources = !llvm::equal(given, resources, std::mem_fn(&Edge::is));
  }

  Results results;
  Edges resources;
  bool changesResources;
};

} // namespace

Results tfaot::lowerByParts(const Node &node) {
  Edges resources = resourcesOf(node);
  LoweredPart real(node, resources, Part::Real);
  LoweredPart imaginary(node, resources, Part::Imaginary);
  if (real.changesResources)
    llvm::transform(llvm::zip_equal(real.resources, imaginary.resources), resources.begin(),
                    [](const auto &parts) { return std::apply(joinParts, parts); });
  assignResources(node, resources);

  for (auto [first, second] : llvm::zip_equal(real.results, imaginary.results)) {
    // Of two new resources, the first takes both parts.
    if (!first.hasSameHandle(second)) {
      Edges handles{first, second};
      Node made = node.withInputs(handles);
      made.assign(0, joinParts(partOf(made.contents(0), Part::Real), made.contents(1)));
    }
    first = joinParts(first, second);
  }
  return real.results;
}
