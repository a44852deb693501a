#include "compiler/transforms/TiedTables.h"

#include "compiler/constants/ConstantAnalysis.h"
#include "compiler/transforms/Panels.h"
#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;
using prim::kPanelWidth;

/// A smaller table is worth a second copy, whose rows are faster to gather.
constexpr int64_t kMinTiedElements = 1 << 18;

static Shape columnAndTerm(prim::ContractOp op) {
  return {Index::opaque(op.getBody().getArgument(op.getExtents().size() - 1)),
          Index::opaque(op.getBody().getArguments().back())};
}

static prim::ReadOp yieldedRead(Region &region, size_t number) {
  auto read = prim::yieldOf(region).getValues()[number].getDefiningOp<prim::ReadOp>();
  return read && !read.getGuard() && read->getParentRegion() == &region ? read : nullptr;
}

std::optional<TiedTable> TiedTable::of(prim::ContractOp op) {
  prim::ReadOp read = yieldedRead(op.getBody(), 1);
  if (!read || op.getReduction().size() != 1)
    return std::nullopt;
  Shape sizes{Index::of(op.getExtents().back()), Index::of(op.getReduction().back())};
  if (product(sizes).constant() < kMinTiedElements)
    return std::nullopt;
  Value source = read.getSource();
  Index position = positionOf(read);
  // It may be seen through a transposition.
  if (auto view = prim::withoutReshapes(source).getDefiningOp<prim::MapOp>()) {
    prim::ReadOp inner = yieldedRead(view.getEpilogue(), 0);
    if (!inner || view.getDest())
      return std::nullopt;
    Shape at = delinearize(position, shapeOf(view));
    source = inner.getSource();
    position = positionOf(inner).substitute([&](Value leaf) -> std::optional<Index> {
      auto index = dyn_cast<BlockArgument>(leaf);
      if (!index || index.getParentRegion() != &view.getEpilogue())
        return std::nullopt;
      return at[index.getArgNumber()];
    });
  }
  for (bool hasColumnsFirst : {true, false}) {
    TiedTable table(prim::withoutReshapes(source), hasColumnsFirst);
    Shape shape = table.ordered(sizes);
    if (matchPattern(table.matrix, m_Constant()) && areSame(shapeOf(table.matrix), shape) &&
        position.is(linearize(table.ordered(columnAndTerm(op)), shape)) &&
        !table.findGathers().empty())
      return table;
  }
  return std::nullopt;
}

SmallVector<prim::ReadOp> TiedTable::findGathers() const {
  SmallVector<prim::ReadOp> gathers;
  for (OpOperand *use : prim::usesThroughReshapes(matrix)) {
    auto read = dyn_cast<prim::ReadOp>(use->getOwner());
    auto reader = read ? dyn_cast<prim::MapOp>(read->getParentOp()) : nullptr;
    if (reader && !comesFromConstants(reader) &&
        areSame(shapeOf(read.getSource()), shapeOf(matrix)))
      gathers.push_back(read);
  }
  return gathers;
}

void TiedTable::pack(prim::ContractOp op) const {
  SmallVector<prim::ReadOp> gathers = findGathers();
  redirect(prim::rightRead(op), matrix, ordered(columnAndTerm(op)));
  prim::ContractOp packed = packRightOperand(op, matrix.getDefiningOp()->getNextNode());
  for (prim::ReadOp read : gathers) {
    Shape at = ordered(indicesOf(read.getIndices()));
    redirect(read, prim::rightRead(packed).getSource(),
             {0, at[0] / kPanelWidth, at[1], at[0] % kPanelWidth});
  }
}
