// Replaces the primitives that need no input by their results.

#include "compiler/constants/ConstantAnalysis.h"
#include "compiler/constants/ConstantFolder.h"
#include "compiler/transforms/Passes.h"
#include "dialects/expr/Tensor.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/Elements.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static SetVector<ElementsAttr> constantsIn(ModuleOp module) {
  SetVector<ElementsAttr> found;
  module.walk([&](arith::ConstantOp op) {
    if (auto elements = dyn_cast<ElementsAttr>(op.getValue()))
      found.insert(elements);
  });
  return found;
}

/// A fill reads nothing, so it needs no kernel of its own unless a constant is written into it.
static bool isBareFill(Operation *op) {
  auto map = dyn_cast<prim::MapOp>(op);
  auto isRead = [](OpOperand *use) { return isa<prim::ReadOp>(use->getOwner()); };
  return map && !map.getDest() &&
         matchPattern(prim::yieldOf(map.getEpilogue()).getValues()[0], m_Constant()) &&
         llvm::all_of(prim::usesThroughReshapes(map), isRead);
}

/// Whether it only widens a large table, which its readers can do to the elements that they read.
/// Only a map is sure to read each about once.
static bool isWidenedByReaders(Operation *op, const ConstantAnalysis &constants) {
  constexpr int64_t kMinElements = 16384;
  auto map = dyn_cast<prim::MapOp>(op);
  if (!map || map.getDest() || product(shapeOf(map)).constant() < kMinElements)
    return false;
  Value element = prim::yieldOf(map.getEpilogue()).getValues()[0];
  Value stored = prim::withoutWidening(element);
  return stored != element && stored.getDefiningOp<prim::ReadOp>() &&
         llvm::all_of(prim::usesThroughReshapes(map), [&](OpOperand *use) {
           auto reader = dyn_cast<prim::MapOp>(use->getOwner()->getParentOp());
           return reader && !constants.isConstant(reader);
         });
}

static LogicalResult foldConstants(ModuleOp module, EvaluatorFactory createEvaluator) {
  std::unique_ptr<Evaluator> evaluator = createEvaluator(module.getContext());
  SetVector<ElementsAttr> blobs = constantsIn(module);
  resolveConstantForks(module);
  // Fusing first leaves fewer kernels to compile and fewer copies of the weights.
  evaluator->fuse(constantPrimitivesIn(module));
  eraseDeadOps(module);

  SmallVector<Operation *> primitives = constantPrimitivesIn(module);
  ConstantAnalysis constants(module);
  llvm::erase_if(primitives, [&](Operation *op) {
    return isBareFill(op) || isWidenedByReaders(op, constants);
  });
  ConstantFolder folder(module, /*keepsSources=*/false);
  folder.fold(primitives, *evaluator);
  folder.replaceResults();
  eraseDeadOps(module);

  blobs.set_union(folder.made);
  blobs.set_subtract(constantsIn(module));
  llvm::for_each(blobs, releaseElements);
  return success();
}

std::unique_ptr<Pass> tfaot::createFoldConstants(EvaluatorFactory createEvaluator) {
  return modulePass<foldConstants>("fold-constants", "Run the primitives that need no input",
                                   createEvaluator);
}
