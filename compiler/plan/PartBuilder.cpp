#include "compiler/plan/PartBuilder.h"

#include "compiler/plan/Reads.h"

using namespace mlir;
using namespace tfaot;

Value PartBuilder::build(prim::Nest nest, function_ref<Shape(Indices)> original, Indices extents,
                         Value dest, Indices origin) {
  BuildScope named(builder(), nest->getLoc());
  prim::Nest part = beginNestLike(nest, extents, indicesOf(nest.getReduction()), dest);
  if (!nest.getBody().empty())
    buildBody(part, [&](Indices parallel, Indices reduced) {
      return Replay(nest.getBody(), joined(original(parallel), reduced), {}, *this).terms();
    });
  buildEpilogue(part, [&](Indices parallel, const Expr &total) {
    Shape indices = original(parallel);
    Placed placed = Replay(nest.getEpilogue(), indices, total, *this).result();
    if (dest)
      placed.place = minus(nest.getDest() ? placed.place : indices, origin);
    return placed;
  });
  return part->getResult(0);
}

Value PartBuilder::build(prim::Nest nest, Indices begin, Indices extents, Value dest,
                         Indices origin) {
  Value part =
      build(nest, [&](Indices indices) { return plus(indices, begin); }, extents, dest, origin);
  homes[nest->getResult(0)] = {part, Shape(origin)};
  return part;
}

Expr PartBuilder::read(const Access &access) {
  auto found = homes.find(prim::withoutReshapes(access.source));
  if (found == homes.end())
    return Hooks::read(access);
  const Home &home = found->second;
  Shape indices = indicesUnderReshapes(access.source, access.indices);
  return Hooks::read({home.tensor, minus(indices, home.origin), access.guard, access.fill});
}

Index tfaot::opaqueExtent(const Index &size) {
  return size.constant() ? max(size, 0) : Index::opaque(create<prim::ExtentOp>(size.value()));
}

Value tfaot::emptyLike(prim::Nest nest, Indices shape) {
  return emptyTensor(shape, Tensor(nest->getResult(0)).dtype()).value();
}

/// Moves the reshapes of `tensor` that stand before it to after it.
static void sinkReshapes(Value tensor) {
  Operation *source = tensor.getDefiningOp();
  for (Operation *user : tensor.getUsers()) {
    if (isa<prim::ReshapeOp>(user) && user->getBlock() == source->getBlock() &&
        user->isBeforeInBlock(source)) {
      user->moveAfter(source);
      sinkReshapes(user->getResult(0));
    }
  }
}

Value tfaot::withShape(Value tensor, Indices shape) {
  return create<prim::ReshapeOp>(tensor.getType(), tensor, valuesOf(shape));
}

void tfaot::replaceByLater(Value old, Value later) {
  old.replaceAllUsesWith(later);
  sinkReshapes(later);
}
