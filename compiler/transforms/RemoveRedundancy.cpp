// Common subexpression elimination (CSE) and dead code elimination.
//
// Upstream's canonicalizer would reshape the loops and the index arithmetic that later passes read,
// and the expression layer has already folded what can be folded. Upstream's CSE does not hash
// regions, so it would compare all nests of one shape with each other.

#include "compiler/transforms/Passes.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/prim/Prim.h"
#include "dialects/support/SimplePass.h"

#include "llvm/ADT/ScopedHashTable.h"

using namespace mlir;
using namespace tfaot;

namespace {

struct ByMeaning : llvm::DenseMapInfo<Operation *> {
  static unsigned getHashValue(const Operation *key) {
    auto *op = const_cast<Operation *>(key);
    auto hashIfOuter = [&](Value value) {
      bool isInner = op->isAncestor(value.getParentBlock()->getParentOp());
      return isInner ? llvm::hash_code(0) : hash_value(value);
    };
    llvm::hash_code hash(0);
    op->walk([&](Operation *part) {
      hash = llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                          part, hashIfOuter, OperationEquivalence::ignoreHashValue,
                                          OperationEquivalence::IgnoreLocations));
    });
    return hash;
  }

  static bool isEqual(const Operation *a, const Operation *b) {
    auto isKey = [](const Operation *op) { return op == getEmptyKey() || op == getTombstoneKey(); };
    return a == b || (!isKey(a) && !isKey(b) &&
                      OperationEquivalence::isEquivalentTo(const_cast<Operation *>(a),
                                                           const_cast<Operation *>(b),
                                                           OperationEquivalence::IgnoreLocations));
  }
};

class Merger {
public:
  void visit(Block &block) {
    decltype(known)::ScopeTy knownHere(known);
    decltype(checked)::ScopeTy checkedHere(checked);
    for (Operation &op : llvm::make_early_inc_range(block)) {
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          visit(inner);
      if (isRepeatedCheck(&op))
        op.erase();
      else if (op.getNumResults() > 0 && isMemoryEffectFree(&op))
        merge(&op);
    }
  }

private:
  /// A check on the host stops the run, so its condition holds from there on.
  bool isRepeatedCheck(Operation *op) {
    auto check = dyn_cast<prim::CheckOp>(op);
    if (!check || prim::enclosingPrimitive(op))
      return false;
    bool isRepeated = checked.lookup(check.getCondition());
    checked.insert(check.getCondition(), true);
    return isRepeated;
  }

  void merge(Operation *op) {
    Operation *earlier = known.lookup(op);
    if (!earlier)
      return known.insert(op, op);
    op->replaceAllUsesWith(earlier);
    op->erase();
  }

  llvm::ScopedHashTable<Operation *, Operation *, ByMeaning> known;
  llvm::ScopedHashTable<Value, bool> checked;
};

} // namespace

static LogicalResult removeRedundancy(ModuleOp module) {
  eraseDeadOps(module);
  for (Operation &op : module.getOps())
    if (isa<func::FuncOp, prim::KernelOp>(op))
      Merger().visit(op.getRegion(0).front());
  eraseDeadOps(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createRemoveRedundancy() {
  return modulePass<removeRedundancy>("remove-redundancy", "Erase unused and repeated ops");
}
