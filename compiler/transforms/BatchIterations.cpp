// A recurrent cell multiplies its input by a matrix in every iteration, which reads all the weights
// for a row or a few. Here one iteration does so for a block of iterations, in one large product.
//
// Blocks bound the memory, and the work that is wasted if the loop ends early. Iterations that will
// never come are computed from clamped indices, so the number of iterations need only be a guess.

#include "compiler/transforms/LoopAnalysis.h"
#include "compiler/transforms/LoopMemory.h"
#include "compiler/transforms/Passes.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// The size of a block's largest tensor: 2 MB of floats, which stay in the last-level cache. For a
/// usual RNN that is hundreds of rows, enough to amortize loading the weights.
constexpr int64_t kMaxBlockElements = 1 << 19;

/// For a predictable tensor, its values in a block of iterations, along a new first axis.
using Stacks = DenseMap<Value, Tensor>;

namespace {

/// Replays a formula as it will be some iterations later.
class LaterIteration : public Replay::Hooks {
public:
  LaterIteration(const LoopAnalysis &analysis, const Stacks &stacks, Index ahead)
      : analysis(analysis), stacks(stacks), ahead(std::move(ahead)) {}

  Value capture(Value outer) override {
    if (analysis.changeOf(outer) == Change::None)
      return outer;
    if (later.contains(outer))
      return later.lookup(outer);
    if (auto counter = dyn_cast<BlockArgument>(outer)) {
      later.map(outer,
                (Expr(outer) + Expr(ahead).like(outer) * *analysis.strideOf(counter)).value());
    } else {
      for (Value operand : outer.getDefiningOp()->getOperands())
        capture(operand);
      builder().clone(*outer.getDefiningOp(), later);
    }
    return later.lookup(outer);
  }

  Expr read(const Access &access) override {
    Shape indices = access.indices;
    Value iteration = ahead.value();
    for (auto [index, size] : llvm::zip_equal(indices, shapeOf(access.source)))
      if (index.anyLeaf([&](Value leaf) { return prim::dependsOn(leaf, iteration); }))
        index = max(min(index, size - 1), 0);
    auto stack = stacks.find(access.source);
    if (stack == stacks.end())
      return Hooks::read({access.source, indices, access.guard, access.fill});
    return stack->second.readIf(access.guard, joined(ahead, indices), access.fill);
  }

private:
  const LoopAnalysis &analysis;
  const Stacks &stacks;
  Index ahead;
  IRMapping later;
};

} // namespace

static Tensor stacked(Operation *op, const Index &iterations, const LoopAnalysis &analysis,
                      const Stacks &stacks);

/// What a predictable nest writes into may be the same in every iteration.
static Tensor stackedDest(Value dest, const Index &iterations, const LoopAnalysis &analysis,
                          const Stacks &stacks) {
  if (stacks.contains(dest))
    return stacks.at(dest);
  // The first pieces of a concatenation leave the rest unwritten, so that cannot be copied.
  if (auto piece = dest.getDefiningOp<prim::MapOp>(); piece && piece.getDest())
    return stacked(piece, iterations, analysis, stacks);
  Tensor one(dest);
  Shape shape = joined(iterations, one.shape());
  if (dest.getDefiningOp<prim::EmptyOp>())
    return emptyTensor(shape, one.dtype());
  return map(shape, [&](Indices i) { return one(i.drop_front()); });
}

static Tensor stacked(Operation *op, const Index &iterations, const LoopAnalysis &analysis,
                      const Stacks &stacks) {
  BuildScope scope(builder(), op->getLoc());
  if (auto view = dyn_cast<prim::ReshapeOp>(op))
    return reshape(stacks.at(view.getSource()), joined(iterations, shapeOf(view)));
  auto nest = cast<prim::Nest>(op);
  Value dest =
      nest.getDest() ? stackedDest(nest.getDest(), iterations, analysis, stacks).value() : Value();
  prim::Nest all = beginNestLike(nest, joined(iterations, indicesOf(nest.getExtents())),
                                 indicesOf(nest.getReduction()), dest);
  if (!nest.getBody().empty())
    buildBody(all, [&](Indices parallel, Indices reduced) {
      LaterIteration hooks(analysis, stacks, parallel.front());
      return Replay(nest.getBody(), joined(parallel.drop_front(), reduced), {}, hooks).terms();
    });
  buildEpilogue(all, [&](Indices parallel, const Expr &total) {
    LaterIteration hooks(analysis, stacks, parallel.front());
    Placed placed = Replay(nest.getEpilogue(), parallel.drop_front(), total, hooks).result();
    return Placed{placed.element, dest ? joined(parallel.front(), placed.place) : Shape()};
  });
  return Tensor(all->getResult(0));
}

/// How many iterations make a block, or 1 if `slice` does not walk along a sequence.
static Index iterationsPerBlock(ArrayRef<Operation *> slice, const LoopAnalysis &analysis) {
  Shape limits;
  Index largest = 1;
  for (Operation *op : slice) {
    largest = max(largest, product(shapeOf(op->getResult(0))));
    op->walk([&](prim::ReadOp read) {
      for (auto [index, size] : llvm::zip_equal(read.getIndices(), shapeOf(read.getSource())))
        if (analysis.moves(index))
          limits.push_back(size);
    });
  }
  if (limits.empty())
    return 1;
  Index iterations = limits.front();
  for (const Index &limit : joined(limits, analysis.limits()))
    iterations = min(iterations, limit);
  if ((iterations <= 1).isTrue())
    return 1;
  iterations = max(iterations, 1);
  Index even = ceilDiv(iterations, ceilDiv(iterations, max(kMaxBlockElements / largest, 1)));
  return even.constant() ? even : Index::opaque(create<prim::ExtentOp>(even.value()));
}

/// The end of the chain of predictable maps, such as a bias, that alone use `tensor`.
static Value withEpilogue(Value tensor, const LoopAnalysis &analysis) {
  SmallVector<OpOperand *> uses = prim::usesThroughReshapes(tensor);
  auto map = uses.size() == 1 ? dyn_cast<prim::MapOp>(uses[0]->getOwner()->getParentOp()) : nullptr;
  bool follows = map && !map.getDest() && analysis.changeOf(map) == Change::Predictable &&
                 product(shapeOf(map)).is(product(shapeOf(tensor)));
  return follows ? withEpilogue(map, analysis) : tensor;
}

/// Whether every iteration multiplies something predictable by the same weights.
static bool isInputProduct(Operation &op, const LoopAnalysis &analysis) {
  auto product = dyn_cast<prim::ContractOp>(op);
  return product && analysis.changeOf(product) == Change::Predictable &&
         analysis.changeOfFormula(prim::yieldOf(product.getBody()).getValues()[1]) == Change::None;
}

static void batchIterationsOf(scf::WhileOp loop) {
  LoopAnalysis analysis(loop);
  SmallVector<Value> products;
  for (Operation &op : *loop.getAfterBody())
    if (isInputProduct(op, analysis))
      products.push_back(op.getResult(0));

  LoopMemory memory(loop);
  SmallVector<std::pair<Value, Value>> replacements;
  // The last first, since it takes along the products that it reads.
  DenseSet<Operation *> taken;
  for (Value product : llvm::reverse(products)) {
    if (taken.contains(product.getDefiningOp()))
      continue;
    Value tensor = withEpilogue(product, analysis);
    SmallVector<Operation *> slice = analysis.sliceOf(tensor);
    BuildScope scope(tensor.getDefiningOp());
    Index iterations = iterationsPerBlock(slice, analysis);
    if (iterations.is(1))
      continue;
    taken.insert_range(slice);
    Index place = memory.iteration() % iterations;
    Tensor block = memory.remember(place == 0, joined(iterations, shapeOf(tensor)), [&] {
      Stacks stacks;
      for (Operation *op : slice)
        stacks.try_emplace(op->getResult(0), stacked(op, iterations, analysis, stacks));
      return stacks.at(tensor);
    });
    replacements.emplace_back(
        tensor, map(shapeOf(tensor), [&](Indices i) { return block(joined(place, i)); }).value());
  }
  // Only now, since the analysis does not know the new tensors.
  for (auto [tensor, replacement] : replacements)
    tensor.replaceAllUsesWith(replacement);
  memory.finish();
}

static LogicalResult batchIterations(ModuleOp module) {
  SmallVector<scf::WhileOp> loops = hostLoopsIn(module);
  if (loops.empty())
    return success();
  // Unused readers would hide an epilogue.
  eraseDeadOps(module);
  llvm::for_each(loops, batchIterationsOf);
  eraseDeadOps(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createBatchIterations() {
  return modulePass<batchIterations>("batch-iterations",
                                     "Multiply the inputs of many iterations of a loop at once");
}
