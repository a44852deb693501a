// A group: threads share its tiles, and each runs the members' own schedules by itself, with what
// they hand to each other in its workspace.

#include "targets/cpu/Schedules.h"
#include "targets/kernel/Members.h"

using namespace mlir;
using namespace tfaot;

void tfaot::scheduleGroup(prim::GroupOp op, const CpuKernel &kernel) {
  kernel.forShare(indicesOf(op.getExtents()), [&](Indices tile) {
    emitMembers(
        op, tile, [&](Type element, int64_t count) { return kernel.scratch(element, count); },
        [&](prim::Nest member) {
          Expr hasPoints = boolean(true);
          for (const Index &extent : indicesOf(member.getExtents()))
            hasPoints = hasPoints & (extent > 0);
          kernel.scratchScope(
              [&] { ifThen(hasPoints, [&] { schedulePrimitive(member, kernel.alone()); }); });
        });
  });
}
