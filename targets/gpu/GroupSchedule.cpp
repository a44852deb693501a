// A group, such as a softmax, a layer norm or an attention. A work-group takes one tile through all
// members, each with its own schedule.

#include "dialects/expr/Nests.h"
#include "dialects/support/Elements.h"
#include "targets/gpu/Accesses.h"
#include "targets/gpu/Schedules.h"
#include "targets/gpu/SharedMemory.h"
#include "targets/kernel/Members.h"

using namespace mlir;
using namespace tfaot;

/// A tile has about a thousand elements, so more items would stand idle.
constexpr int64_t kMaxItems = 128;

/// What is left for each matrix product, after the tensors and the trees of the reductions.
static int64_t sharedBytesPerGemm(prim::GroupOp op, const GpuTarget &target) {
  int64_t bytes = target.sharedBytes;
  for (auto scratch : op.getBody().getOps<prim::EmptyOp>())
    bytes -=
        llvm::alignTo(sizeOf(scratch), kVec4) * bytesPerElement(scratch.getType().getElementType());
  int64_t products = 0;
  for (prim::Nest member : op.getMembers()) {
    if (schedules::isGemm(member))
      ++products;
    else if (!isa<prim::MapOp>(*member))
      bytes -= target.groupSize * kVec4 * bytesPerElement(accumulatorType(member));
  }
  return bytes / std::max<int64_t>(products, 1);
}

Launch schedules::group(prim::GroupOp op, const GpuKernel &kernel) {
  GpuKernel member = kernel;
  member.isMember = true;
  member.target.computeUnits = 1;
  member.target.groupSize = std::min(kernel.target.groupSize, kMaxItems);
  member.target.sharedBytes = sharedBytesPerGemm(op, member.target);
  kernel.forTiles(indicesOf(op.getExtents()), /*usesSharedMemory=*/true, [&](Indices tile) {
    emitMembers(
        op, tile,
        [](Type element, int64_t count) {
          return SharedArray("tile", element, count).addressOf(0);
        },
        [&](prim::Nest nest) { primitive(nest, member); });
  });
  return {member.target.groupSize, {1, 1, 1}};
}
