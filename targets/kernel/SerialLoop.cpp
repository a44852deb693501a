// Whole-function vectorization: a value that differs between lanes becomes a vector, and a branch
// on such a value becomes a mask.

#include "targets/kernel/SerialLoop.h"

#include "dialects/expr/Control.h"
#include "targets/kernel/Uniformity.h"
#include "targets/math/Vectors.h"

using namespace mlir;
using namespace tfaot;

/// A loop with no more iterations is over before vectors would pay.
constexpr int64_t kMaxScalarIterations = 8;

namespace {

/// How a block is emitted. Inner blocks inherit it.
struct Mode {
  prim::SerialOp op;
  Emitter *emitter;
  const Uniformity *uniformity;
  int64_t loopLanes;
};

/// Emits the ops of one block in their order.
class BlockEmitter : Replay::Hooks {
public:
  /// `indices` and then `values` are the block's arguments.
  BlockEmitter(Region &region, Indices indices, Carried values, Mode mode, BlockEmitter *outer);

  /// Returns the operands of the terminator.
  Exprs emit();

private:
  Expr read(const Access &access) override { return mode.emitter->read(access); }
  Value capture(Value value) override { return outer ? outer->replay.value(value).value() : value; }
  Index captureIndex(Value value) override {
    return outer ? outer->replay.index(value) : Index::of(value);
  }

  void emit(Operation *op);
  Exprs emitIf(scf::IfOp op);
  Exprs emitWhile(scf::WhileOp op);
  Exprs emitCounted(Operation *loop, ValueRange initial);
  Exprs emitInVectors(Operation *loop, ValueRange initial, const Uniformity &uniformity);

  Exprs emitBlock(Region &region, Indices indices, Carried values) {
    return BlockEmitter(region, indices, values, mode, this).emit();
  }
  Exprs emitWhere(const Expr &condition, Region &region, Carried values);
  Exprs valuesAt(ValueRange originals);
  /// Makes vectors of those that stand for a varying one of `originals`.
  Exprs shapedLike(ValueRange originals, Carried values) const;
  Value tensorOf(Value buffer) {
    return mode.op.getOperand(cast<BlockArgument>(buffer).getArgNumber());
  }

  Block &block;
  Mode mode;
  BlockEmitter *outer;
  Replay replay;
};

} // namespace

static Shape indexArguments(Indices indices, Carried values) {
  Shape all(indices);
  for (const Expr &value : values)
    all.push_back(value.elementType().isIndex() ? Index::of(value.value()) : 0);
  return all;
}

BlockEmitter::BlockEmitter(Region &region, Indices indices, Carried values, Mode mode,
                           BlockEmitter *outer)
    : block(region.front()), mode(mode), outer(outer),
      replay(region, indexArguments(indices, values), {}, *this) {
  for (auto [value, argument] :
       llvm::zip_first(values, block.getArguments().drop_front(indices.size())))
    replay.assume(argument, value);
}

Exprs BlockEmitter::emit() {
  for (Operation &op : block.without_terminator())
    emit(&op);
  return valuesAt(block.getTerminator()->getOperands());
}

Exprs BlockEmitter::valuesAt(ValueRange originals) {
  return llvm::map_to_vector(originals, [&](Value original) { return replay.value(original); });
}

Exprs BlockEmitter::shapedLike(ValueRange originals, Carried values) const {
  Exprs shaped;
  for (auto [original, value] : llvm::zip_equal(originals, values))
    shaped.push_back(
        value.splat(mode.uniformity->varies(original) ? mode.emitter->getLanes().count() : 1));
  return shaped;
}

void BlockEmitter::emit(Operation *op) {
  auto define = [&](Carried values) {
    for (auto [result, value] : llvm::zip_equal(op->getResults(), values))
      replay.assume(result, value);
  };
  auto placeOf = [&](auto access) { return replay.index(access.getIndices().front()).recombine(); };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](prim::LoadOp load) {
        define(mode.emitter->load(tensorOf(load.getBuffer()), placeOf(load)));
      })
      .Case([&](prim::StoreOp store) {
        mode.emitter->store(tensorOf(store.getBuffer()), placeOf(store),
                            replay.value(store.getValue()));
      })
      .Case(
          [&](prim::CheckOp test) { mode.emitter->check(test, replay.value(test.getCondition())); })
      .Case([&](scf::IfOp branch) { define(emitIf(branch)); })
      .Case([&](scf::WhileOp loop) { define(emitWhile(loop)); })
      .Case([&](scf::ForOp loop) { define(emitCounted(loop, loop.getInitArgs())); })
      .Case([&](scf::ParallelOp loop) { emitCounted(loop, {}); })
      // A replay is lazy, but a value must not first be emitted within an inner block.
      .Default([&](auto) {
        if (!op->getResult(0).getType().isIndex())
          replay.value(op->getResult(0));
        else if (!prim::isIndexArithmetic(op))
          replay.index(op->getResult(0));
      });
}

/// Some active lane must meet the condition, which makes the block's uniform accesses safe.
Exprs BlockEmitter::emitWhere(const Expr &condition, Region &region, Carried values) {
  Emitter fewer = mode.emitter->withLanes(mode.emitter->getLanes().where(condition));
  return BlockEmitter(region, {}, values, {mode.op, &fewer, mode.uniformity, 1}, this).emit();
}

Exprs BlockEmitter::emitIf(scf::IfOp op) {
  Expr condition = replay.value(op.getCondition());
  if (!condition.isVector()) {
    auto arm = [&](Region &region) {
      return region.empty() ? Exprs() : shapedLike(op.getResults(), emitBlock(region, {}, {}));
    };
    return ifElse(
        condition, [&] { return arm(op.getThenRegion()); },
        [&] { return arm(op.getElseRegion()); });
  }
  Exprs results =
      shapedLike(op.getResults(), llvm::map_to_vector(op.getResultTypes(),
                                                      [](Type type) { return Expr(0).to(type); }));
  for (Region &arm : op->getRegions()) {
    Expr isTaken = &arm == &op.getThenRegion() ? condition : !condition;
    auto merge = [&] {
      Exprs merged = emitWhere(isTaken, arm, {});
      for (auto [value, other] : llvm::zip_equal(merged, results))
        value = select(isTaken, value, other);
      return merged;
    };
    if (!arm.empty())
      results = ifElse(anyOf(mode.emitter->getLanes().where(isTaken).mask()), merge,
                       [&] { return results; });
  }
  return results;
}

/// Where the condition varies, a mask of the lanes that still run is carried first. The others keep
/// their values.
Exprs BlockEmitter::emitWhile(scf::WhileOp op) {
  auto shaped = [&](Carried values) { return shapedLike(op.getResults(), values); };
  Exprs initial = shaped(valuesAt(op.getInits()));
  if (!mode.uniformity->varies(op.getConditionOp().getCondition()))
    return whileLoop(
        initial, [&](Carried values) { return emitBlock(op.getBefore(), {}, values).front(); },
        [&](Carried values) { return shaped(emitBlock(op.getAfter(), {}, values)); });

  const Lanes &lanes = mode.emitter->getLanes();
  auto withCondition = [&](const Expr &isRunning, Exprs values) {
    Expr goesOn = emitWhere(isRunning, op.getBefore(), values).front();
    values.insert(values.begin(), lanes.where(isRunning).where(goesOn).mask());
    return values;
  };
  Exprs last = whileLoop(
      withCondition(lanes.mask(), initial), [](Carried state) { return anyOf(state.front()); },
      [&](Carried state) {
        Exprs next = emitWhere(state.front(), op.getAfter(), state.drop_front());
        for (auto [value, kept] : llvm::zip_equal(next, state.drop_front()))
          value = select(state.front(), value, kept);
        return withCondition(state.front(), next);
      });
  return Exprs(Carried(last).drop_front());
}

Exprs BlockEmitter::emitCounted(Operation *loop, ValueRange initial) {
  Region &body = loop->getRegion(0);
  Index begin = replay.index(loop->getOperand(0));
  Index end = replay.index(loop->getOperand(1));
  auto counted = dyn_cast<scf::ForOp>(loop);
  if (mode.loopLanes > 1 && (!counted || isSum(counted)) &&
      !(begin + kMaxScalarIterations - end).isNonNegative())
    if (Uniformity uniformity(body.getArgument(0)); uniformity.isRegular())
      return emitInVectors(loop, initial, uniformity);
  return forRange(begin, end, shapedLike(loop->getResults(), valuesAt(initial)),
                  [&](const Index &index, Carried values) {
                    return shapedLike(loop->getResults(), emitBlock(body, index, values));
                  });
}

/// What the widest vectors leave over goes to ever narrower ones, which need no masks.
Exprs BlockEmitter::emitInVectors(Operation *loop, ValueRange initial,
                                  const Uniformity &uniformity) {
  Index begin = replay.index(loop->getOperand(0));
  Index length = asExtent(replay.index(loop->getOperand(1)) - begin);
  int64_t widest = mode.loopLanes;
  while (widest > 1 && (length < widest).isTrue())
    widest /= 2;
  Exprs sums = llvm::map_to_vector(initial.getTypes(),
                                   [&](Type type) { return Expr(0).to(type).splat(widest); });
  for (int64_t width = widest; width > 0; width /= 2) {
    Emitter emitter = mode.emitter->withLanes(Lanes(width));
    auto step = [&](const Index &first, Carried before) {
      return BlockEmitter(loop->getRegion(0), begin + first + emitter.getLanes().offset(), before,
                          {mode.op, &emitter, &uniformity, 1}, this)
          .emit();
    };
    if (width == widest) {
      sums = forRange(0, length / width, sums, [&](const Index &number, Carried before) {
        return step(number * width, before);
      });
      continue;
    }
    for (Expr &sum : sums) {
      auto [low, high] = halvesOf(sum);
      sum = low + high;
    }
    Index rest = length % (2 * width);
    sums = ifElse(rest >= width, [&] { return step(length - rest, sums); }, [&] { return sums; });
  }
  for (auto [sum, first] : llvm::zip_equal(sums, valuesAt(initial)))
    sum = first + sum;
  return sums;
}

void tfaot::emitSerial(prim::SerialOp op, Indices batch, Emitter &emitter, int64_t loopLanes) {
  bool isScalar = emitter.getLanes().count() == 1;
  Uniformity uniformity =
      isScalar ? Uniformity() : Uniformity(op.getBody().getArgument(batch.size() - 1));
  BlockEmitter(op.getBody(), batch, {}, {op, &emitter, &uniformity, isScalar ? loopLanes : 1},
               nullptr)
      .emit();
}
