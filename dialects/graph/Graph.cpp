#include "dialects/graph/Graph.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::graph;

#include "dialects/graph/GraphDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/graph/GraphTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/graph/GraphOps.cpp.inc"

void GraphDialect::initialize() {
  addTypes<EdgeType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/graph/GraphOps.cpp.inc"
      >();
}

static LogicalResult verifyYields(Operation *op, Region &region, size_t expected) {
  auto yield = dyn_cast<YieldOp>(region.front().back());
  if (!yield || yield.getNumOperands() != expected)
    return op->emitOpError() << "needs a region that yields " << expected << " values";
  return success();
}

LogicalResult SignatureOp::verify() {
  return verifyYields(*this, getRegion(), getOutputNames().size());
}

LogicalResult WhileOp::verify() {
  size_t count = getInits().size();
  if (getNumResults() != count || getCondition().getNumArguments() != count ||
      getLoopBody().getNumArguments() != count)
    return emitOpError() << "needs a result and region arguments for each of its " << count
                         << " variables";
  return success(succeeded(verifyYields(*this, getCondition(), 1)) &&
                 succeeded(verifyYields(*this, getLoopBody(), count)));
}
