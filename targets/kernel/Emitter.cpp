#include "targets/kernel/Emitter.h"

#include "dialects/codegen/Codegen.h"
#include "dialects/expr/Control.h"
#include "targets/kernel/ShuffledLoad.h"

using namespace mlir;
using namespace tfaot;

Exprs Emitter::terms(prim::Nest nest, Indices parallel, Indices reduced) {
  Exprs values = Replay(nest.getBody(), joined(parallel, reduced), {}, *this).terms();
  for (Expr &value : values)
    value = value.splat(lanes.count());
  return values;
}

Expr Emitter::operand(prim::ContractOp op, size_t side, Indices parallel, Indices reduced) {
  return Replay(op.getBody(), joined(parallel, reduced), {}, *this)
      .yielded(side)
      .splat(lanes.count());
}

void Emitter::emitEpilogue(prim::Nest nest, Indices parallel, const Expr &total) {
  Placed placed = Replay(nest.getEpilogue(), parallel, total, *this).result();
  write(nest.getDest(), placed.place.front().recombine(), placed.element);
}

Expr Emitter::read(const Access &access) {
  Pointer memory = pointerTo(access.source);
  Index place = access.indices.front().recombine();
  // A guard for all lanes is a branch. Few CPUs can mask bytes, and QEMU faults on a masked load
  // that lies outside the tensor, even if no lane is active.
  if (!access.guard.isVector() && !access.guard.isTrue()) {
    Access unguarded{access.source, access.indices, boolean(true), access.fill};
    return ifElse(
        access.guard, [&] { return Exprs{Emitter::read(unguarded)}; },
        [&] { return Exprs{access.fill.splat(place.isVector() ? lanes.count() : 1)}; })[0];
  }
  if (!place.isVector() && !access.guard.isVector())
    return (memory + place).load();

  std::optional<std::pair<Index, Index>> line = lanes.split(place);
  if (!line && access.guard.isTrue() && prim::isByteTable(access.source.getType()))
    return create<codegen::LookUpOp>(memory.address(), Expr(place).to(memory.element()).value())
        .getResult();
  // A stride is dynamic where a dynamic dimension may have to be broadcast. It is mostly 1 or 0.
  Expr isContiguous = line ? line->second == 1 : boolean(false);
  return ifElse(
      isContiguous,
      [&] {
        Expr mask = lanes.mask(access.guard);
        // With no lane active it may lie on an unmapped page, which takes a CPU hundreds of cycles.
        return ifElse(
            access.guard.isTrue() ? access.guard : anyOf(mask),
            [&] { return Exprs{(memory + line->first).loadMasked(mask, access.fill)}; },
            [&] { return Exprs{access.fill.splat(lanes.count())}; });
      },
      [&] {
        Expr isBroadcast = line && access.guard.isTrue() ? line->second == 0 : boolean(false);
        return ifElse(
            isBroadcast, [&] { return Exprs{(memory + line->first).load().splat(lanes.count())}; },
            [&] { return Exprs{readScattered(memory, place, access)}; });
      })[0];
}

/// A gather takes a cycle or more for each lane, so it is the last resort.
Expr Emitter::readScattered(const Pointer &memory, const Index &place, const Access &access) const {
  auto gather = [&] { return Exprs{memory.gather(place, lanes.mask(access.guard), access.fill)}; };
  std::optional<Lanes::Pattern> pattern = lanes.patternOf(place);
  Expr isStraight = boolean(true);
  if (!pattern) {
    Index straight;
    std::tie(straight, isStraight) = lanes.straighten(place);
    pattern = lanes.patternOf(straight);
  }
  std::optional<ShuffledLoad> load = pattern ? ShuffledLoad::of(pattern->distances) : std::nullopt;
  if (!pattern || !load)
    return gather()[0];
  return ifElse(
      isStraight & lanes.fillsPattern(access.guard),
      [&] { return Exprs{load->emit(memory + pattern->first)}; }, gather)[0];
}

Expr Emitter::load(Value tensor, const Index &place) {
  return Emitter::read({tensor, {place}, boolean(true), Expr(0).to(getElementTypeOrSelf(tensor))});
}

void Emitter::store(Value tensor, const Index &place, const Expr &element) {
  Pointer memory = pointerTo(tensor);
  if (!place.isVector() && !element.isVector())
    return (memory + place).store(element);
  std::optional<std::pair<Index, Index>> line = lanes.split(place);
  Expr isContiguous = line ? line->second == 1 : boolean(false);
  ifThen(isContiguous, [&] { (memory + line->first).storeMasked(lanes.mask(), element); });
  ifThen(!isContiguous, [&] { memory.scatter(place, lanes.mask(), element); });
}

void Emitter::check(prim::CheckOp op, const Expr &condition) {
  ifThen(condition.isVector() ? anyOf(lanes.mask(!condition)) : !condition,
         [&] { status.store(op.getNumber() + 1); });
}
