#include "compiler/plan/LaunchProfile.h"

#include "compiler/plan/Outliner.h"
#include "dialects/expr/Nests.h"
#include "dialects/support/Elements.h"

using namespace mlir;
using namespace tfaot;

static int64_t floatOperationsIn(Region &region) {
  return llvm::count_if(region.getOps(), [](Operation &op) {
    return isa<arith::ArithDialect, math::MathDialect>(op.getDialect()) &&
           !isa<arith::ConstantOp, arith::SelectOp>(op) &&
           isa<FloatType>(op.getResult(0).getType());
  });
}

Index tfaot::operationsOf(Operation *primitive) {
  if (auto group = dyn_cast<prim::GroupOp>(primitive))
    return sumOverGroup(group, operationsOf);
  auto nest = dyn_cast<prim::Nest>(primitive);
  if (!nest)
    return 0;
  Index perPoint = floatOperationsIn(nest.getEpilogue());
  if (!isa<prim::MapOp>(primitive))
    perPoint += product(indicesOf(nest.getReduction())) *
                (isa<prim::ContractOp>(primitive) ? 2 : floatOperationsIn(nest.getBody()) + 1);
  return product(indicesOf(nest.getExtents())) * perPoint;
}

/// The reads of each tensor, however it is reshaped.
static auto readsByTensor(Operation *primitive) {
  llvm::MapVector<Value, SmallVector<prim::ReadOp>> reads;
  primitive->walk(
      [&](prim::ReadOp read) { reads[prim::withoutReshapes(read.getSource())].push_back(read); });
  return llvm::to_vector(llvm::make_second_range(reads));
}

/// A slice or a gather reads only a part of its source.
static Index elementsRead(prim::Nest nest, MutableArrayRef<prim::ReadOp> reads) {
  Index all = product(shapeOf(reads.front().getSource()));
  if (!nest)
    return all;
  Index perPoint;
  for (prim::ReadOp read : reads)
    perPoint += nest.getEpilogue().isAncestor(read->getParentRegion())
                    ? 1
                    : product(indicesOf(nest.getReduction()));
  return min(all, product(indicesOf(nest.getExtents())) * perPoint);
}

Index tfaot::bytesMovedBy(Operation *primitive) {
  auto nest = dyn_cast<prim::Nest>(primitive);
  auto width = [](Value tensor) { return bytesPerElement(getElementTypeOrSelf(tensor)); };
  Index bytes;
  for (auto &reads : readsByTensor(primitive))
    bytes += elementsRead(nest, reads) * width(reads.front().getSource());
  for (Value result : primitive->getResults())
    bytes += product(nest ? indicesOf(nest.getExtents()) : shapeOf(result)) * width(result);
  return bytes;
}

static std::string listShapes(ValueRange tensors) {
  auto spellSize = [](const Index &size) {
    std::optional<int64_t> known = size.constant();
    return known ? std::to_string(*known) : "?";
  };
  auto spell = [&](Value tensor) {
    Shape shape = shapeOf(tensor);
    return shape.empty() ? "scalar" : llvm::join(llvm::map_to_vector(shape, spellSize), "x");
  };
  return llvm::join(llvm::map_to_vector(tensors, spell), ", ");
}

std::string tfaot::describeShapes(Operation *primitive) {
  SmallVector<Value> read;
  for (auto &reads : readsByTensor(primitive))
    read.push_back(reads.front().getSource());
  return listShapes(read) + (read.empty() ? "-> " : " -> ") + listShapes(primitive->getResults());
}
