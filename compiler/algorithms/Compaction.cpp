#include "compiler/algorithms/Compaction.h"

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Fork.h"
#include "compiler/algorithms/Scan.h"
#include "compiler/lowering/HostValues.h"
#include "dialects/expr/Control.h"

using namespace mlir;
using namespace tfaot;

/// Graphs select axes with these ops, and a number of axes must be known when compiling.
static std::optional<Tensor> constantPositions(const Tensor &isKept) {
  if (!isKnownOnHost(isKept))
    return std::nullopt;
  Exprs positions;
  for (auto [position, kept] : llvm::enumerate(hostElements(isKept))) {
    if (!kept.constant())
      return std::nullopt;
    if (kept.isTrue())
      positions.emplace_back(position);
  }
  return tensorOf({positions.size()}, positions, DType::Int64);
}

namespace {

/// Both forms give room for every position, with those that are kept first, and their number.
struct Compaction {
  enum : uint8_t { Kept, Total };

  SmallVector<Tensor> emptyResults() const {
    return {emptyTensor(isKept.size(), DType::Int64), emptyTensor({}, DType::Int64)};
  }

  SmallVector<Tensor> serially() const {
    Indices shape = isKept.shape();
    return serial({}, emptyResults(), [&](Indices, ArrayRef<Buffer> buffers) {
      Exprs total = forEach(shape, convert(0, DType::Int64), [&](Indices i, Carried count) {
        // A position that is not kept is overwritten by the next, which spares a branch.
        buffers[Kept].store(Index::of(count[0]), linearize(i, shape));
        return Exprs{select(isKept(i), count[0] + 1, count[0])};
      });
      buffers[Total].store({}, total[0]);
    });
  }

  SmallVector<Tensor> byScan() const {
    Tensor flat = reshape(isKept, isKept.size());
    auto oneIfKept = [&](Indices, const Index &at) { return convert(flat(at), DType::Int32); };
    Scan scan{{}, flat.size(), oneIfKept, convert(0, DType::Int32)};
    return scan.inBlocks(emptyResults(), [&](const Scan::Step &step, ArrayRef<Buffer> buffers) {
      ifThen(step.after > step.before,
             [&] { buffers[Kept].store(Index::of(step.before), step.position); });
      ifThen(step.position == scan.length - 1, [&] { buffers[Total].store({}, step.after); });
    });
  }

  const Tensor &isKept;
};

} // namespace

Tensor tfaot::positionsWhere(const Tensor &isKept) {
  if (std::optional<Tensor> known = constantPositions(isKept))
    return *known;
  Compaction compaction{isKept};
  SmallVector<Tensor> found = serialOrParallel(
      {}, isKept.size(), [&] { return compaction.serially(); },
      [&] { return compaction.byScan(); });
  return sliced(found[Compaction::Kept], 0, 0, indexOnHost(found[Compaction::Total]));
}

Tensor tfaot::slicesAt(const Tensor &x, size_t depth, const Tensor &positions) {
  return map(joined(positions.shape(), x.shape().drop_front(depth)), [&](Indices i) {
    Shape outer = delinearize(Index::of(positions(i[0])), x.shape().take_front(depth));
    return x(joined(outer, i.drop_front()));
  });
}
