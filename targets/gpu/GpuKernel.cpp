#include "targets/gpu/GpuKernel.h"

using namespace mlir;
using namespace tfaot;

void GpuKernel::forTiles(Indices grid, bool usesSharedMemory,
                         function_ref<void(Indices)> body) const {
  if (!isMember)
    return body(delinearize(groupNumber(), grid));
  forEach(grid, {}, [&](Indices place, Carried) {
    body(place);
    if (usesSharedMemory)
      barrier();
    return Exprs();
  });
  if (!usesSharedMemory)
    barrier();
}

Expr TiledAxis::contains(const Index &position) const {
  return (extent % tile).is(0) ? boolean(true) : position < extent;
}

Index TiledAxis::clamp(const Index &position) const {
  // The `max` tells the algebra that the result is not negative, which makes dividing it cheaper.
  return (extent % tile).is(0) ? position : min(position, max(extent - 1, 0));
}

int64_t tfaot::coverOf(const Index &extent, int64_t maximum) {
  return llvm::PowerOf2Ceil(std::clamp<int64_t>(extent.constant().value_or(maximum), 1, maximum));
}

int64_t tfaot::leastSize(const Index &size) {
  Index least = size.substitute([](Value) { return Index(1); });
  return std::max<int64_t>(least.constant().value_or(1), 1);
}

int64_t tfaot::likelySize(const Index &size) {
  // By the number of dynamic dimensions: a batch or a sequence, both, and a batch of images.
  constexpr std::array<int64_t, 4> kFactors{1, 64, 512, 2048};
  // This many fixed elements are an image or a sequence, so what is dynamic is a batch, and small.
  constexpr int64_t kMinItem = 32;
  llvm::SmallDenseSet<Value> open;
  size.anyLeaf([&](Value leaf) {
    open.insert(leaf);
    return false;
  });
  int64_t fixed = leastSize(size);
  if (open.size() == 1 && fixed >= kMinItem)
    return fixed;
  return fixed * kFactors[std::min<size_t>(open.size(), kFactors.size() - 1)];
}
