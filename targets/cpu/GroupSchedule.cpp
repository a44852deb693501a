// A group: threads share its tiles, and each runs the members' own schedules by itself, with what
// they hand to each other in its workspace.

#include "dialects/prim/Group.h"
#include "targets/cpu/Schedules.h"

using namespace mlir;
using namespace tfaot;

/// The schedules count on their parallel extents not being 0.
static void emitMember(prim::Nest member, const CpuKernel &kernel) {
  Expr hasWork = boolean(true);
  for (const Index &extent : indicesOf(member.getExtents()))
    hasWork = hasWork & (extent > 0);
  ifThen(hasWork, [&] { kernel.scratchScope([&] { schedulePrimitive(member, kernel.alone()); }); });
}

static void emitTile(prim::SerialOp op, Indices tile, const CpuKernel &kernel) {
  IRMapping copies;
  copies.map(op.getBody().getArguments(),
             llvm::to_vector(llvm::concat<Value>(valuesOf(tile), llvm::to_vector(op.getInits()))));
  SmallVector<Operation *> standIns;
  for (Operation &original : op.getBody().front().without_terminator()) {
    if (auto empty = dyn_cast<prim::EmptyOp>(original)) {
      Pointer memory = kernel.scratch(empty.getType().getElementType(),
                                      Index::of(empty.getExtents().front()).constantTerm());
      standIns.push_back(create<UnrealizedConversionCastOp>(empty.getType(), memory.address()));
      copies.map(empty.getResult(), standIns.back()->getResult(0));
    } else if (auto member = dyn_cast<prim::Nest>(builder().clone(original, copies))) {
      emitMember(member, kernel);
      copies.map(original.getResult(0), member.getDest());
      member->erase();
    }
  }
  for (Operation *standIn : standIns)
    standIn->erase();
}

void tfaot::scheduleGroup(prim::SerialOp op, const CpuKernel &kernel) {
  kernel.forShare(indicesOf(op.getExtents()), [&](Indices tile) { emitTile(op, tile, kernel); });
}
