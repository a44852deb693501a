// An unrolled recurrent cell multiplies slice after slice of a sequence by one matrix. Those become
// one large product, which reads the weights once.

#include "compiler/transforms/Origin.h"
#include "compiler/transforms/Passes.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

/// With more rows, a step hides the fetching of its weights by itself.
constexpr int64_t kMaxRowsInStep = 32;

namespace {

/// A plain matrix product. Its positions are in terms of a row, a column and a depth.
struct Step {
  Shape sizes() { return joined(indicesOf(op.getExtents()), indicesOf(op.getReduction())); }
  Index at(const Index &position, Indices indices) {
    return position.substitute([&](Value leaf) -> std::optional<Index> {
      if (leaf.getParentRegion() != &op.getBody())
        return std::nullopt;
      return indices[cast<BlockArgument>(leaf).getArgNumber()];
    });
  }

  prim::ContractOp op;
  Origin left, right;
  /// How far its left operand lies from that of the first step in the block.
  Index distance;
};

} // namespace

static std::optional<Step> asStep(prim::ContractOp op) {
  if (op.getExtents().size() != 2 || op.getReduction().size() != 1 || op.getDest() ||
      op.getPacked() || Expr(op.getExtents()[0]).constant() > kMaxRowsInStep ||
      llvm::range_size(op.getBody().getOps<prim::ReadOp>()) != 2 ||
      prim::yieldOf(op.getEpilogue()).getValues()[0] != op.getEpilogue().getArguments().back())
    return std::nullopt;
  std::optional<Origin> left = originOf(prim::yieldOf(op.getBody()).getValues()[0]);
  std::optional<Origin> right = originOf(prim::yieldOf(op.getBody()).getValues()[1]);
  // It will be read ahead of any check that the host makes for this step.
  if (!left || !right || !left->position.isNonNegative() ||
      !(product(shapeOf(left->tensor)) - 1 - left->position).isNonNegative())
    return std::nullopt;
  return Step{op, *left, *right};
}

/// Sorts `steps` by their distances. Returns what each adds to the last, if that is always the same
/// and nothing else differs.
static std::optional<Index> sortByTime(MutableArrayRef<Step> steps) {
  Step first = steps.front();
  Shape indices = indicesOf(first.op.getBody().getArguments());
  for (Step &step : steps) {
    step.distance = step.at(step.left.position, indices) - first.left.position;
    if (!areSame(step.sizes(), first.sizes()) ||
        !step.at(step.right.position, indices).is(first.right.position))
      return std::nullopt;
  }
  auto leadingNumber = [](const Step &step) {
    return step.distance.terms().empty() ? step.distance.constantTerm()
                                         : step.distance.terms()[0].coefficient;
  };
  llvm::sort(steps,
             [&](const Step &a, const Step &b) { return leadingNumber(a) < leadingNumber(b); });
  Index stride = steps[1].distance - steps[0].distance;
  Index size = product(shapeOf(first.left.tensor));
  // Only the sequence's own sizes are sure to be known at the first step.
  bool isEven = !stride.anyLeaf([&](Value leaf) { return !size.uses(leaf); }) &&
                llvm::all_of(llvm::enumerate(steps), [&](const auto &step) {
                  return step.value().distance.is(steps[0].distance + stride * step.index());
                });
  return isEven ? std::optional(stride) : std::nullopt;
}

/// Returns the products of all steps, along a new first axis.
static Tensor multiplyAll(Step first, const Index &count, const Index &start, const Index &stride) {
  BuildScope scope(first.op);
  auto flat = [](Value tensor) { return reshape(Tensor(tensor), product(shapeOf(tensor))); };
  Tensor sequence = flat(first.left.tensor);
  Shape sizes = first.sizes();
  // As a map of its own, the left operand is copied if its rows do not lie in one piece.
  Tensor rows = map({count, sizes[0], sizes[2]}, [&](Indices i) {
    return sequence(first.at(first.left.position, {i[1], 0, i[2]}) + start + stride * i[0]);
  });
  return contract({count, sizes[0], sizes[1]}, sizes[2], [&](Indices i, Indices k) {
    return std::pair{rows({i[0], i[1], k[0]}),
                     Replay(first.op.getBody(), {i[1], i[2], k[0]}).yielded(1)};
  });
}

static LogicalResult batchSteps(ModuleOp module) {
  llvm::MapVector<std::tuple<Block *, Value, Value>, SmallVector<Step, 0>> groups;
  module.walk([&](prim::ContractOp op) {
    if (std::optional<Step> step = asStep(op))
      groups[{op->getBlock(), step->left.tensor, step->right.tensor}].push_back(*step);
  });
  SmallVector<std::pair<prim::ContractOp, Value>> replacements;
  for (SmallVector<Step, 0> &steps : llvm::make_second_range(groups)) {
    Step first = steps.front();
    std::optional<Index> stride =
        steps.size() < kMinUnrolledSteps ? std::nullopt : sortByTime(steps);
    if (!stride)
      continue;
    Tensor all = multiplyAll(first, steps.size(), steps.front().distance, *stride);
    for (auto [time, step] : llvm::enumerate(steps)) {
      BuildScope scope(step.op);
      // Hidden from the algebra, it is an argument of the step's kernels, which all steps then
      // share.
      Index place = Index::opaque(create<prim::ExtentOp>(Index(time).value()));
      replacements.emplace_back(step.op, map(all.shape().drop_front(), [&](Indices i) {
                                           return all(joined(place, i));
                                         }).value());
    }
  }
  // Only now, since one group's sequence may be another's product.
  for (auto [op, tensor] : replacements) {
    BuildScope scope(op);
    replaceNest(op, tensor);
  }
  return success();
}

std::unique_ptr<Pass> tfaot::createBatchSteps() {
  return modulePass<batchSteps>("batch-steps", "Multiply the inputs of an unrolled loop at once");
}
