#include "targets/cpu/Prefetch.h"

#include "dialects/expr/Replay.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace tfaot;

void tfaot::prefetch(const Pointer &start, int64_t elements, Cache into) {
  for (int64_t offset = 0; offset < elements; offset += prim::kPanelWidth)
    create<LLVM::Prefetch>((start + offset).address(), /*rw=*/0U, static_cast<uint32_t>(into),
                           /*cache=*/1U);
}

EpilogueTraffic::EpilogueTraffic(prim::Nest nest) : epilogue(nest.getEpilogue()) {
  Shape own = parallelIndices(nest, epilogue);
  Value last = epilogue.getArgument(own.size() - 1);
  auto add = [&](Value tensor, Value place) {
    Index position = Index::of(place);
    std::optional<Index> stride = position.strideOf(last);
    auto isData = [&](Value leaf) {
      return leaf.getDefiningOp() && leaf.getParentRegion() == &epilogue;
    };
    auto isUsed = [&](const Index &index) {
      return index.is(0) || position.anyLeaf([&](Value leaf) { return index.uses(leaf); });
    };
    if (stride && stride->is(1) && !position.anyLeaf(isData) && llvm::all_of(own, isUsed))
      accesses.emplace_back(tensor, place);
  };
  add(nest.getDest(), prim::yieldOf(epilogue).getPlace().front());
  for (auto read : epilogue.getOps<prim::ReadOp>())
    add(read.getSource(), read.getIndices().front());
}

Index EpilogueTraffic::place(size_t number, Indices parallel) const {
  return Replay(epilogue, parallel).index(accesses[number].second).recombine();
}
