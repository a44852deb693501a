#include "dialects/codegen/Codegen.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::codegen;

static FailureOr<int64_t> parseAtLeast(AsmParser &parser, int64_t minimum) {
  SMLoc place = parser.getCurrentLocation();
  int64_t number = 0;
  if (parser.parseInteger(number))
    return failure();
  if (number < minimum)
    return parser.emitError(place) << "expected at least " << minimum;
  return number;
}

static FailureOr<int64_t> parsePowerOfTwo(AsmParser &parser) {
  SMLoc place = parser.getCurrentLocation();
  int64_t number = 0;
  if (parser.parseInteger(number))
    return failure();
  if (number < 1 || !llvm::isPowerOf2_64(number))
    return parser.emitError(place, "expected a power of two");
  return number;
}

#include "dialects/codegen/CodegenDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "dialects/codegen/CodegenAttrs.cpp.inc"
#define GET_OP_CLASSES
#include "dialects/codegen/CodegenOps.cpp.inc"

void CodegenDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "dialects/codegen/CodegenAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialects/codegen/CodegenOps.cpp.inc"
      >();
}

Attribute codegen::getConfig(Operation *primitive) {
  return CodegenDialect::ConfigAttrHelper(primitive->getContext()).getAttr(primitive);
}

void codegen::setConfig(Operation *primitive, Attribute config) {
  CodegenDialect::ConfigAttrHelper(primitive->getContext()).setAttr(primitive, config);
}

void codegen::clearConfigs(Operation *root) {
  StringAttr name = CodegenDialect::ConfigAttrHelper(root->getContext()).getName();
  root->walk([&](Operation *op) { op->removeDiscardableAttr(name); });
}

static LogicalResult verifyBuffer(Operation *op, Value buffer) {
  bool isParameter = isa<BlockArgument>(buffer) &&
                     isa<FunctionOpInterface>(buffer.getParentBlock()->getParentOp());
  if (isa<LLVM::LLVMPointerType>(buffer.getType()) &&
      (isParameter || buffer.getDefiningOp<LLVM::AddressOfOp>()))
    return success();
  return op->emitOpError("needs a buffer that is a parameter or an array of shared memory");
}

LogicalResult OffsetOp::verify() { return verifyBuffer(*this, getBuffer()); }
LogicalResult LoadOp::verify() { return verifyBuffer(*this, getBuffer()); }
LogicalResult StoreOp::verify() { return verifyBuffer(*this, getBuffer()); }

OpFoldResult OffsetOp::fold(FoldAdaptor adaptor) {
  return matchPattern(adaptor.getCount(), m_Zero()) ? OpFoldResult(getBase()) : OpFoldResult();
}
