// TensorFlow 1's cells multiply concat(x, h) by one matrix. In a loop, or an unrolled one, that
// becomes a product for each part, so that x's can be computed ahead, and nothing is copied.

#include "compiler/transforms/LoopAnalysis.h"
#include "compiler/transforms/Origin.h"
#include "compiler/transforms/Passes.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

namespace {

/// A map that writes a run of a concatenation's last axis.
struct Part {
  Value element() { return prim::yieldOf(map.getEpilogue()).getValues()[0]; }

  prim::MapOp map;
  Index begin;
};

/// Reads a part in place of the whole.
struct PartReader : Replay::Hooks {
  PartReader(Tensor part, Index begin) : part(std::move(part)), begin(std::move(begin)) {}

  Expr read(const Access &access) override {
    Shape indices = access.indices;
    indices.back() += -begin;
    return part.readIf(access.guard, indices, access.fill);
  }

  Tensor part;
  Index begin;
};

} // namespace

/// None, unless `whole` is a concatenation along its last axis.
static SmallVector<Part> partsOf(Value whole) {
  Shape shape = shapeOf(whole);
  SmallVector<Part> parts;
  Index end = shape.back();
  for (prim::MapOp map; (map = whole.getDefiningOp<prim::MapOp>()) && map.getDest();
       whole = map.getDest()) {
    Shape extents = indicesOf(map.getExtents());
    if (extents.size() != shape.size() ||
        !areSame(Indices(extents).drop_back(), Indices(shape).drop_back()))
      return {};
    end += -extents.back();
    Shape place = parallelIndices(map, map.getEpilogue());
    place.back() += end;
    if (!areSame(place, indicesOf(prim::yieldOf(map.getEpilogue()).getPlace())))
      return {};
    parts.push_back({map, end});
  }
  return end.is(0) ? parts : SmallVector<Part>();
}

/// The parts of the left operand, if its last axis is the last reduced one and nothing else.
static SmallVector<Part> partsOfLeft(prim::ContractOp op) {
  auto read = prim::yieldOf(op.getBody()).getValues()[0].getDefiningOp<prim::ReadOp>();
  if (!read || read->getParentOp() != op || read.getIndices().empty() ||
      op.getReduction().empty() || op.getDest() || op.getPacked())
    return {};
  Value depth = op.getBody().getArguments().back();
  bool isPlain = read.getIndices().back() == depth &&
                 Index::of(op.getReduction().back()).is(shapeOf(read.getSource()).back()) &&
                 llvm::range_size(op.getBody().getOps<prim::ReadOp>()) == 2 &&
                 (!read.getGuard() || matchPattern(read.getFill(), m_Constant()));
  return isPlain ? partsOf(read.getSource()) : SmallVector<Part>();
}

static Tensor productOfPart(prim::ContractOp op, Part part) {
  Tensor values = map(indicesOf(part.map.getExtents()), [&](Indices i) {
    return Replay(part.map.getEpilogue(), i).result().element;
  });
  Shape reduction = indicesOf(op.getReduction());
  reduction.back() = values.dim(-1);
  return contract(indicesOf(op.getExtents()), reduction, [&](Indices i, Indices k) {
    Shape indices = joined(i, k);
    indices.back() += part.begin;
    PartReader reader(values, part.begin);
    return std::pair{Replay(op.getBody(), indices, {}, reader).yielded(0),
                     Replay(op.getBody(), indices).yielded(1)};
  });
}

static void split(prim::ContractOp op, ArrayRef<Part> parts) {
  BuildScope scope(op);
  auto products = llvm::map_to_vector(llvm::reverse(parts),
                                      [&](const Part &part) { return productOfPart(op, part); });
  replaceNest(op, map(products.front().shape(), [&](Indices i) {
                    Expr total = products.front()(i);
                    for (const Tensor &product : llvm::drop_begin(products))
                      total = total + product(i);
                    return Replay(op.getEpilogue(), i, total).result().element;
                  }).value());
}

static Value weightOf(prim::ContractOp op) { return prim::yieldOf(op.getBody()).getValues()[1]; }

static void splitIn(Block *block) {
  SmallVector<std::pair<prim::ContractOp, SmallVector<Part>>, 0> products;
  for (auto op : block->getOps<prim::ContractOp>())
    if (SmallVector<Part> parts = partsOfLeft(op); !parts.empty())
      products.emplace_back(op, parts);
  if (products.empty())
    return;

  // The steps of an unrolled loop multiply slices of one tensor by one matrix.
  auto sourcesOf = [](prim::ContractOp op, Part part) {
    return std::pair(originOf(part.element()).value_or(Origin()).tensor,
                     originOf(weightOf(op)).value_or(Origin()).tensor);
  };
  DenseMap<std::pair<Value, Value>, size_t> steps;
  for (auto &[op, parts] : products)
    for (const Part &part : parts)
      if (auto sources = sourcesOf(op, part); sources.first && sources.second)
        ++steps[sources];
  std::optional<LoopAnalysis> analysis;
  if (auto loop = dyn_cast<scf::WhileOp>(block->getParentOp()))
    analysis.emplace(loop);

  llvm::erase_if(products, [&](const auto &product) {
    const auto &[op, parts] = product;
    auto isKnownAhead = [&](Part part) {
      if (!analysis)
        return steps.lookup(sourcesOf(op, part)) >= kMinUnrolledSteps;
      return analysis->changeOfFormula(weightOf(op)) == Change::None &&
             analysis->changeOfFormula(part.element()) != Change::Unpredictable;
    };
    return llvm::none_of(parts, isKnownAhead) || llvm::all_of(parts, isKnownAhead);
  });
  // The last first, since a part may read an earlier product.
  for (auto &[op, parts] : llvm::reverse(products))
    split(op, parts);
}

static LogicalResult splitProducts(ModuleOp module) {
  SetVector<Block *> blocks;
  module.walk([&](prim::ContractOp op) { blocks.insert(op->getBlock()); });
  llvm::for_each(blocks, splitIn);
  return success();
}

std::unique_ptr<Pass> tfaot::createSplitProducts() {
  return modulePass<splitProducts>("split-products",
                                   "Multiply a cell's input and its state separately");
}
