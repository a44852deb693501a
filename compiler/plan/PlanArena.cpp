// Static memory planning. Each buffer of static size gets an offset in one arena, and buffers whose
// live ranges do not overlap share memory. Buffers of dynamic size, variables, and whatever a loop
// or a branch passes on come from the pool.

#include "compiler/plan/Passes.h"
#include "dialects/expr/Index.h"
#include "dialects/host/Host.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct Slot {
  host::AllocateOp allocation;
  host::ReleaseOp release;
  int64_t bytes;
  /// In the order of the program's text. A buffer is released in the block that allocates it, so
  /// that order holds within loops too.
  size_t born, dies = SIZE_MAX;
  int64_t segment = 0, offset = 0;
};

class PlanArena : public PassWrapper<PlanArena, OperationPass<ModuleOp>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlanArena)

  explicit PlanArena(int64_t bytes) { segmentBytes = bytes; }
  PlanArena(const PlanArena &other) : PassWrapper(other) {}
  StringRef getName() const override { return getArgument(); }
  StringRef getArgument() const override { return "plan-arena"; }
  StringRef getDescription() const override { return "Place buffers of static size in an arena"; }
  void runOnOperation() override;

private:
  Option<int64_t> segmentBytes{*this, "segment-bytes",
                               llvm::cl::desc("The maximum size of a segment")};
};

} // namespace

static std::vector<Slot> findSlots(func::FuncOp function) {
  std::vector<Slot> slots;
  DenseMap<Value, size_t> slotOf;
  size_t time = 0;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    ++time;
    if (auto release = dyn_cast<host::ReleaseOp>(op);
        release && slotOf.contains(release.getBuffer())) {
      Slot &slot = slots[slotOf[release.getBuffer()]];
      slot.release = release;
      slot.dies = time;
    }
    auto allocation = dyn_cast<host::AllocateOp>(op);
    if (!allocation ||
        llvm::any_of(op->getUsers(), llvm::IsaPred<scf::WhileOp, scf::YieldOp, host::AssignOp>))
      return;
    if (std::optional<int64_t> bytes = product(indicesOf(allocation.getFactors())).constant()) {
      slotOf[allocation] = slots.size();
      slots.push_back(
          {allocation,
           {},
           llvm::divideCeilSigned(*bytes, host::kBufferAlignment) * host::kBufferAlignment,
           time});
    }
  });
  return slots;
}

/// Takes the first gap among those of `placed` that are alive with `slot`.
static void place(Slot &slot, ArrayRef<Slot> placed, int64_t segmentBytes) {
  SmallVector<const Slot *> alive;
  for (const Slot &other : placed)
    if (other.born < slot.dies && slot.born < other.dies)
      alive.push_back(&other);
  llvm::sort(alive, [](const Slot *a, const Slot *b) {
    return std::tie(a->segment, a->offset) < std::tie(b->segment, b->offset);
  });
  for (const Slot *other : alive) {
    if (other->segment < slot.segment)
      continue;
    if (other->segment > slot.segment || slot.offset + slot.bytes <= other->offset)
      break;
    slot.offset = std::max(slot.offset, other->offset + other->bytes);
    if (slot.offset > 0 && slot.offset > segmentBytes - slot.bytes) {
      ++slot.segment;
      slot.offset = 0;
    }
  }
}

void PlanArena::runOnOperation() {
  for (func::FuncOp function : host::entriesOf(getOperation())) {
    // The largest first, so that small ones fill the gaps.
    std::vector<Slot> slots = findSlots(function);
    llvm::sort(slots, [](const Slot &a, const Slot &b) {
      return std::tie(b.bytes, a.born) < std::tie(a.bytes, b.born);
    });
    for (auto [number, slot] : llvm::enumerate(slots)) {
      place(slot, ArrayRef(slots).take_front(number), segmentBytes);
      if (slot.release)
        slot.release.erase();
      BuildScope scope(slot.allocation);
      slot.allocation.replaceAllUsesWith(
          create<host::ArenaOp>(slot.segment, slot.offset, slot.bytes).getResult());
      slot.allocation.erase();
    }
  }
}

std::unique_ptr<Pass> tfaot::createPlanArena(int64_t segmentBytes) {
  return std::make_unique<PlanArena>(segmentBytes);
}
