#include "compiler/algorithms/Fork.h"

#include "compiler/lowering/Branch.h"
#include "compiler/lowering/Repeat.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tfaot;

/// Below this length, one GPU thread is faster than the launches of a parallel form.
constexpr int64_t kMinParallelLength = 512;
/// With this many lines, the serial form already fills a large GPU, and it does less work.
constexpr int64_t kMaxParallelLines = 8192;
/// A parallel form keeps an int32 for each item, and a GPU's tensors are smaller than 2 GiB.
constexpr int64_t kMaxParallelItems = int64_t{1} << 28;

static SmallVector<Tensor> forkOn(const Expr &pays, Form serialForm, Form parallelForm,
                                  Branch::Kind kind = Branch::Kind::Fork) {
  Branch branch(pays);
  auto within = [](Block *arm, Form form) {
    BuildScope scope(arm);
    return form();
  };
  SmallVector<Tensor> serialResults = within(branch.falseArm(), serialForm);
  SmallVector<Tensor> parallelResults = within(branch.trueArm(), parallelForm);
  SmallVector<Branch::Outcome, 0> outcomes;
  for (auto [ifTrue, ifFalse] : llvm::zip_equal(parallelResults, serialResults))
    outcomes.push_back({ifTrue, Edge(ifFalse)});
  SmallVector<Tensor> results;
  for (const Edge &edge : branch.close(outcomes, kind))
    results.push_back(edge.tensor());
  return results;
}

SmallVector<Tensor> tfaot::serialOrParallel(Indices lines, const Index &length, Form serialForm,
                                            Form parallelForm) {
  Index count = product(lines);
  Expr pays = (length >= kMinParallelLength) & (count > 0) & (count < kMaxParallelLines) &
              (count * length <= kMaxParallelItems);
  return pays.isFalse() ? serialForm() : forkOn(pays, serialForm, parallelForm);
}

Tensor tfaot::serialOrParallel(Indices lines, const Index &length,
                               function_ref<Tensor()> serialForm,
                               function_ref<Tensor()> parallelForm) {
  auto serialResults = [&] { return SmallVector<Tensor>{serialForm()}; };
  auto parallelResults = [&] { return SmallVector<Tensor>{parallelForm()}; };
  return serialOrParallel(lines, length, serialResults, parallelResults).front();
}

Tensor tfaot::eitherForm(const Expr &condition, function_ref<Tensor()> whenTrue,
                         function_ref<Tensor()> whenFalse) {
  if (condition.constant())
    return condition.isTrue() ? whenTrue() : whenFalse();
  auto trueResults = [&] { return SmallVector<Tensor>{whenTrue()}; };
  auto falseResults = [&] { return SmallVector<Tensor>{whenFalse()}; };
  return forkOn(condition, falseResults, trueResults, Branch::Kind::If).front();
}

/// Constant folding does not look into a fork, so the maps that use only numbers go before it.
static void hoistTables(prim::ForkOp fork) {
  auto isNumber = [](Value value) { return matchPattern(value, m_Constant()); };
  for (Block *arm : {&fork.getParallel().front(), &fork.getSerial().front()}) {
    for (Operation &op : llvm::make_early_inc_range(*arm)) {
      SetVector<Value> used(op.operand_begin(), op.operand_end());
      getUsedValuesDefinedAbove(op.getRegions(), used);
      if (isa<arith::ConstantOp, prim::MapOp>(op) && llvm::all_of(used, isNumber))
        op.moveBefore(fork);
    }
  }
}

Tensor tfaot::onCpuOrGpu(function_ref<Tensor()> cpuForm, function_ref<Tensor()> gpuForm) {
  auto cpuResults = [&] { return SmallVector<Tensor>{cpuForm()}; };
  auto gpuResults = [&] { return SmallVector<Tensor>{gpuForm()}; };
  Tensor result = forkOn(boolean(true), cpuResults, gpuResults).front();
  hoistTables(prim::withoutReshapes(result.value()).getDefiningOp<prim::ForkOp>());
  return result;
}

Tensor tfaot::forGrowingSpans(int64_t first, int64_t growth, const Index &size,
                              const Tensor &initial,
                              function_ref<Tensor(const Index &, const Tensor &)> iteration) {
  Expr iterations = convert(0, DType::Int64);
  for (int64_t span = first; span < kMaxParallelItems; span *= growth)
    iterations = select(span < size, iterations + 1, iterations);
  auto grow = [&](const Index &step, ArrayRef<Tensor> last) {
    Expr span = first << convert(step * llvm::Log2_64(growth), DType::Int64);
    return Tensors{iteration(asExtent(Index::of(span)), last.front())};
  };
  return repeat(Index::of(iterations), initial, grow).front();
}
