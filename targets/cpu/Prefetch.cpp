#include "targets/cpu/Prefetch.h"

#include "dialects/expr/Replay.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tfaot;

void tfaot::prefetch(const Pointer &line) {
  constexpr uint32_t kSecondLevel = 2;
  create<LLVM::Prefetch>(line.address(), /*rw=*/0U, kSecondLevel, /*cache=*/1U);
}

SmallVector<Pointer> tfaot::streamsOfFinish(prim::Nest nest, Indices parallel) {
  Region &finish = nest.getFinish();
  Shape own = parallelIndices(nest, finish);
  Value last = finish.getArgument(own.size() - 1);
  SmallVector<Pointer> streams;
  auto add = [&](Value tensor, Value place) {
    Index position = Index::of(place);
    std::optional<Index> stride = position.strideOf(last);
    auto isData = [&](Value leaf) {
      return leaf.getDefiningOp() && leaf.getParentRegion() == &finish;
    };
    auto isUsed = [&](const Index &index) {
      return index.is(0) || position.anyLeaf([&](Value leaf) { return index.uses(leaf); });
    };
    if (stride && stride->is(1) && !position.anyLeaf(isData) && llvm::all_of(own, isUsed))
      streams.push_back(pointerTo(tensor) + Replay(finish, parallel).index(place).recombine());
  };
  add(nest.getDest(), prim::yieldOf(finish).getPlace().front());
  for (auto read : finish.getOps<prim::ReadOp>())
    add(read.getSource(), read.getIndices().front());
  return streams;
}
