#include "targets/kernel/Emitter.h"

#include "dialects/codegen/Codegen.h"
#include "dialects/expr/Control.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;

Lanes::Lanes(int64_t count)
    : laneCount(count), numbers(count == 1 ? Value() : laneNumbers(count).value()) {}

Lanes Lanes::limitedTo(const Index &active) const {
  Lanes limited = *this;
  if (std::optional<int64_t> known = active.constant(); known && numbers) {
    SmallVector<bool> bits(laneCount);
    std::fill_n(bits.begin(), std::min(*known, laneCount), true);
    auto type = VectorType::get({laneCount}, builder().getI1Type());
    limited.activeLanes = create<arith::ConstantOp>(DenseElementsAttr::get(type, bits)).getResult();
  } else if (numbers) {
    // SSE2 cannot compare 64-bit lanes.
    Type narrow = builder().getI32Type();
    limited.activeLanes = Expr(numbers).to(narrow) < Expr(min(active, laneCount)).to(narrow);
  }
  return limited;
}

Expr Lanes::mask(const Expr &guard) const {
  return activeLanes.exists() ? activeLanes & guard : guard.splat(laneCount);
}

std::optional<std::pair<Index, Index>> Lanes::split(const Index &index) const {
  std::optional<Index> stride = numbers ? index.strideOf(numbers) : Index(0);
  if (!stride)
    return std::nullopt;
  Index first = index - *stride * offset();
  if (first.isVector() || stride->isVector())
    return std::nullopt;
  return std::pair(first, *stride);
}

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

  Expr mask = lanes.mask(access.guard);
  auto gather = [&] { return Exprs{memory.gather(place, mask, access.fill)}; };
  std::optional<std::pair<Index, Index>> line = lanes.split(place);
  if (!line && access.guard.isTrue() && prim::isByteTable(access.source.getType()))
    return create<codegen::LookUpOp>(memory.address(), Expr(place).to(memory.element()).value())
        .getResult();
  if (!line)
    return gather()[0];
  // A stride is dynamic where a dynamic dimension may have to be broadcast. It is nearly always 1.
  auto load = [&] { return Exprs{(memory + line->first).loadMasked(mask, access.fill)}; };
  return ifElse(line->second == 1, load, gather)[0];
}

void Emitter::write(Value tensor, const Index &place, const Expr &element) {
  Pointer memory = pointerTo(tensor);
  if (lanes.count() == 1)
    return (memory + place).store(element);
  std::optional<std::pair<Index, Index>> line = lanes.split(place);
  if (line && line->second.is(1))
    (memory + line->first).storeMasked(lanes.mask(), element);
  else
    memory.scatter(place, lanes.mask(), element);
}

void Emitter::check(prim::CheckOp op, const Expr &condition) {
  Expr fails = lanes.mask(!condition);
  if (fails.isVector())
    fails = create<vector::ReductionOp>(vector::CombiningKind::OR, fails.value()).getResult();
  ifThen(fails, [&] { status.store(op.getNumber() + 1); });
}

void Emitter::serial(prim::SerialOp op, Indices batch) {
  IRMapping copies;
  copies.map(op.getBody().getArguments(),
             llvm::to_vector(llvm::concat<Value>(valuesOf(batch), llvm::to_vector(op.getInits()))));
  SmallVector<Operation *> accesses;
  for (Operation &original : op.getBody().front().without_terminator())
    builder().clone(original, copies)->walk([&](Operation *copy) {
      if (isa<prim::ReadOp, prim::LoadOp, prim::StoreOp, prim::CheckOp>(copy))
        accesses.push_back(copy);
    });

  for (Operation *access : accesses) {
    BuildScope scope(access);
    auto at = [](Value buffer, ValueRange indices) {
      return pointerTo(buffer) + Index::of(indices.front());
    };
    llvm::TypeSwitch<Operation *>(access)
        .Case([&](prim::ReadOp old) {
          Expr guard = old.getGuard() ? Expr(old.getGuard()) : boolean(true);
          old.replaceAllUsesWith(
              read({old.getSource(), indicesOf(old.getIndices()), guard, old.getFill()}).value());
        })
        .Case([&](prim::LoadOp old) {
          old.replaceAllUsesWith(at(old.getBuffer(), old.getIndices()).load().value());
        })
        .Case(
            [&](prim::StoreOp old) { at(old.getBuffer(), old.getIndices()).store(old.getValue()); })
        .Case([&](prim::CheckOp old) { check(old, old.getCondition()); });
    access->erase();
  }
}
