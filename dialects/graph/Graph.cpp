#include "dialects/graph/Graph.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::graph;

static ParseResult parseDTypes(OpAsmParser &parser, ArrayAttr &dtypes) {
  SmallVector<Attribute> list;
  ParseResult result = parser.parseCommaSeparatedList([&]() -> ParseResult {
    FailureOr<DType> dtype = FieldParser<DType>::parse(parser);
    if (succeeded(dtype))
      list.push_back(DTypeAttr::get(parser.getContext(), *dtype));
    return failure(failed(dtype));
  });
  dtypes = parser.getBuilder().getArrayAttr(list);
  return result;
}

static void printDTypes(OpAsmPrinter &printer, Operation * /*op*/, ArrayAttr dtypes) {
  llvm::interleaveComma(dtypes.getAsValueRange<DTypeAttr>(), printer,
                        [&](DType dtype) { printer << stringifyDType(dtype); });
}

#include "dialects/graph/GraphDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/graph/GraphAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialects/graph/GraphTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/graph/GraphOps.cpp.inc"

void GraphDialect::initialize() {
  addAttributes<QuantizationAttr>();
  addTypes<EdgeType>();
  addOperations<
#define GET_OP_LIST
#include "dialects/graph/GraphOps.cpp.inc"
      >();
}

static LogicalResult verifyYields(Operation *op, Region &region, size_t expected) {
  auto yield = region.front().empty() ? nullptr : dyn_cast<YieldOp>(region.front().back());
  if (!yield || yield.getNumOperands() != expected)
    return op->emitOpError() << "needs a region that yields " << expected << " values";
  return success();
}

LogicalResult SignatureOp::verify() {
  return verifyYields(*this, getRegion(), getOutputNames().size());
}

void NodeOp::build(OpBuilder &builder, OperationState &state, size_t numResults, StringRef kind,
                   ValueRange inputs, DictionaryAttr attrs) {
  build(builder, state, SmallVector<Type>(numResults, builder.getType<EdgeType>()), kind, inputs,
        /*guards=*/{}, attrs, /*dtypes=*/nullptr);
}

LogicalResult NodeOp::verify() {
  if (ArrayAttr dtypes = getDtypesAttr(); dtypes && dtypes.size() != getNumResults())
    return emitOpError() << "needs an element type for each of its " << getNumResults()
                         << " results";
  return success();
}

static LogicalResult verifyBranches(Operation *op) {
  if (op->getNumRegions() == 0)
    return op->emitOpError() << "needs a branch";
  return success(llvm::all_of(op->getRegions(), [&](Region &region) {
    return succeeded(verifyYields(op, region, op->getNumResults()));
  }));
}

LogicalResult IfOp::verify() { return verifyBranches(*this); }

LogicalResult CaseOp::verify() { return verifyBranches(*this); }

LogicalResult UndefinedOp::verify() {
  if (llvm::any_of(getResult().getUsers(), [&](Operation *user) {
        return !isa<YieldOp>(user) || user->getBlock() != getOperation()->getBlock();
      }))
    return emitOpError() << "can only be yielded by its own branch";
  return success();
}

LogicalResult WhileOp::verify() {
  size_t count = getInits().size();
  if (count == 0)
    return emitOpError() << "needs a variable";
  if (getNumResults() != count || getCondition().getNumArguments() != count ||
      getLoopBody().getNumArguments() != count)
    return emitOpError() << "needs a result and region arguments for each of its " << count
                         << " variables";
  return success(succeeded(verifyYields(*this, getCondition(), 1)) &&
                 succeeded(verifyYields(*this, getLoopBody(), count)));
}
