#include "targets/kernel/Members.h"

using namespace mlir;
using namespace tfaot;

int64_t tfaot::sizeOf(prim::EmptyOp scratch) {
  return Index::of(scratch.getExtents().front()).constantTerm();
}

void tfaot::emitMembers(prim::GroupOp group, Indices tile,
                        function_ref<Pointer(Type, int64_t)> allocate,
                        function_ref<void(prim::Nest)> schedule) {
  IRMapping copies;
  copies.map(
      group.getBody().getArguments(),
      llvm::to_vector(llvm::concat<Value>(valuesOf(tile), llvm::to_vector(group.getInits()))));
  SmallVector<Operation *> standIns;
  for (Operation &original : group.getBody().front().without_terminator()) {
    if (auto empty = dyn_cast<prim::EmptyOp>(original)) {
      Pointer memory = allocate(empty.getType().getElementType(), sizeOf(empty));
      standIns.push_back(memory.asTensor(empty.getType()).getDefiningOp());
      copies.map(empty.getResult(), standIns.back()->getResult(0));
    } else if (auto member = dyn_cast<prim::Nest>(builder().clone(original, copies))) {
      schedule(member);
      copies.map(original.getResult(0), member.getDest());
      member->erase();
    }
  }
  for (Operation *standIn : standIns)
    if (standIn->use_empty())
      standIn->erase();
}
