#include "targets/kernel/SizeEstimates.h"

#include "dialects/prim/Prim.h"
#include "dialects/support/Elements.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace tfaot;

int64_t tfaot::estimateForTraffic(const Index &size, int64_t batch) {
  constexpr int64_t kUsualSide = 256;
  Index guess = size.substitute([&](Value leaf) -> std::optional<Index> {
    if (auto extent = leaf.getDefiningOp<prim::ExtentOp>())
      return estimateForTraffic(Index::of(extent.getSize()), batch);
    auto dim = leaf.getDefiningOp<prim::DimOp>();
    return dim && dim.getAxis() == 0 ? batch : kUsualSide;
  });
  return std::max<int64_t>(guess.constant().value_or(kUsualSide), 1);
}

double tfaot::estimateBytes(Indices shape, Value tensor) {
  return static_cast<double>(estimateForTraffic(product(shape))) *
         static_cast<double>(bytesPerElement(getElementTypeOrSelf(tensor)));
}

int64_t tfaot::estimateForCpu(const Index &size) {
  // A smaller static factor says nothing of how large the size will be.
  constexpr int64_t kMinImage = 16;
  if (std::optional<int64_t> known = size.constant())
    return std::max<int64_t>(*known, 1);
  bool isMultiple = size.terms().size() == 1 && size.constantTerm() == 0;
  int64_t each = isMultiple ? size.terms().front().coefficient : 1;
  return each >= kMinImage ? each : kLargeDynamicSize;
}

int64_t tfaot::minimumSize(const Index &size) {
  Index minimum = size.substitute([](Value) { return Index(1); });
  return std::max<int64_t>(minimum.constant().value_or(1), 1);
}

int64_t tfaot::estimateForGpu(const Index &size) {
  // By the number of dynamic dimensions: a batch or a sequence, both, and a batch of images.
  constexpr std::array<int64_t, 4> kScales{1, 64, 512, 2048};
  // This many fixed elements are an image or a sequence, so what is dynamic is a batch, and small.
  constexpr int64_t kMinItem = 32;
  llvm::SmallDenseSet<Value> dynamic;
  size.anyLeaf([&](Value leaf) {
    dynamic.insert(leaf);
    return false;
  });
  int64_t fixed = minimumSize(size);
  if (dynamic.size() == 1 && fixed >= kMinItem)
    return fixed;
  return fixed * kScales[std::min<size_t>(dynamic.size(), kScales.size() - 1)];
}
