#include "compiler/transforms/ChannelSteps.h"

#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"

using namespace mlir;
using namespace tfaot;

std::optional<Link> tfaot::nextLink(Value tensor, const ConstantAnalysis &constants) {
  auto read = tensor.hasOneUse() ? dyn_cast<prim::ReadOp>(*tensor.user_begin()) : nullptr;
  auto map = read ? dyn_cast<prim::MapOp>(read->getParentOp()) : nullptr;
  if (!map || map.getDest() || map->getBlock() != tensor.getParentBlock() || read.getGuard() ||
      !map.getEpilogue().getOps<prim::CheckOp>().empty() ||
      !areSame(shapeOf(map), shapeOf(tensor)) ||
      !areSame(indicesOf(read.getIndices()), parallelIndices(map, map.getEpilogue())))
    return std::nullopt;
  Operation *step = prim::yieldOf(map.getEpilogue()).getValues()[0].getDefiningOp();
  if (!isa_and_present<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::AddIOp>(step))
    return std::nullopt;
  bool isSecond = step->getOperand(1) == read && !isa<arith::SubFOp>(step);
  Value constant = step->getOperand(isSecond ? 0 : 1);
  auto isChannel = [&](BlockArgument index) {
    return index == map.getEpilogue().getArguments().back();
  };
  if (step->getOperand(isSecond ? 1 : 0) != read || !constants.isFixed(constant, isChannel))
    return std::nullopt;
  return Link{map, step, constant};
}

Shape tfaot::atChannel(prim::Nest nest, const Index &channel) {
  Shape indices(nest.getExtents().size());
  indices.back() = channel;
  return indices;
}

Expr tfaot::constantOf(Link link, const Index &channel) {
  return Replay(link.map.getEpilogue(), atChannel(link.map, channel)).value(link.constant);
}
