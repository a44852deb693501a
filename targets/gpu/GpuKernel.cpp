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
