// Winograd's algorithm subtracts, so its error is relative to the inputs near an output and not to
// that output. Weights of one sign are a blur, a count or a mask, whose readers may rely on an
// exact zero or a sign, as in a square root. Those convolutions keep the direct sum.

#include "compiler/transforms/Passes.h"
#include "dialects/support/Elements.h"
#include "dialects/support/SimplePass.h"
#include "targets/kernel/SlidingWindow.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tfaot;

template <typename Float>
static bool haveOneSign(ArrayRef<char> bytes) {
  bool hasNegative = false;
  bool hasPositive = false;
  for (; !bytes.empty() && !(hasNegative && hasPositive); bytes = bytes.drop_front(sizeof(Float))) {
    Float weight = 0;
    std::memcpy(&weight, bytes.data(), sizeof(Float));
    hasNegative |= weight < 0;
    hasPositive |= weight > 0;
  }
  return !(hasNegative && hasPositive);
}

static bool hasWeightsOfOneSign(prim::ContractOp op) {
  Value factor = prim::yieldOf(op.getBody()).getValues()[1];
  auto read = factor.getDefiningOp<prim::ReadOp>();
  if (!read)
    return matchPattern(factor, m_Constant());
  Value source = prim::withoutReshapes(read.getSource());
  if (auto fill = source.getDefiningOp<prim::MapOp>())
    return matchPattern(prim::yieldOf(fill.getFinish()).getValues()[0], m_Constant());
  ElementsAttr weights;
  if (!matchPattern(source, m_Constant(&weights)))
    return false;
  if (factor.getType().isF64())
    return haveOneSign<double>(storedBytes(weights));
  return factor.getType().isF32() && haveOneSign<float>(storedBytes(weights));
}

static LogicalResult keepDirect(ModuleOp module) {
  module.walk([](prim::ContractOp op) {
    if (hasWeightsOfOneSign(op) && SlidingWindow::find(op))
      SlidingWindow::hide(op);
  });
  return success();
}

std::unique_ptr<Pass> tfaot::createKeepDirect() {
  return modulePass<keepDirect>("keep-direct",
                                "Keep filters of one sign from Winograd's algorithm");
}
