#include "dialects/prim/Prim.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::prim;

static bool isTensor(Value value) { return isa<RankedTensorType>(value.getType()); }

Operation *KernelOp::getPrimitive() { return yieldOf(getBody()).getValues()[0].getDefiningOp(); }

ArrayRef<BlockArgument> KernelOp::getTensors() {
  return getBody().getArguments().take_while(isTensor);
}

ArrayRef<BlockArgument> KernelOp::getScalars() {
  return getBody().getArguments().drop_while(isTensor);
}

static LogicalResult verifyArguments(KernelOp kernel) {
  for (Value tensor : kernel.getTensors())
    if (cast<RankedTensorType>(tensor.getType()).getRank() != 1)
      return kernel.emitOpError() << "takes a " << tensor.getType() << ", which is not flat";
  for (Value scalar : kernel.getScalars())
    if (!scalar.getType().isIntOrIndexOrFloat())
      return kernel.emitOpError("must take tensors and then scalars");
  return success();
}

static LogicalResult verifyAxes(KernelOp kernel, Nest nest) {
  if (nest.getExtents().empty())
    return kernel.emitOpError("holds a nest without a parallel axis");
  if (!isa<MapOp>(*nest) && nest.getReduction().empty())
    return kernel.emitOpError("holds a reduction without a reduced axis");
  return success();
}

LogicalResult KernelOp::verifyRegions() {
  if (failed(verifyArguments(*this)))
    return failure();
  auto primitives =
      llvm::filter_to_vector(llvm::make_pointer_range(getBody().front()), isPrimitive);
  if (primitives.size() != 1)
    return emitOpError() << "holds " << primitives.size() << " primitives, and not one";
  Operation *primitive = primitives.front();
  auto yield = dyn_cast<YieldOp>(getBody().front().back());
  if (!yield || yield.getValues().empty() ||
      !llvm::equal(yield.getValues(), primitive->getResults()))
    return emitOpError("must yield the results of its primitive");

  auto written = llvm::filter_to_vector(primitive->getOperands(), isTensor);
  if (written.empty() || !llvm::equal(written, getTensors().take_front(written.size())))
    return emitOpError("must write its first arguments");
  return failure(primitive->walk([&](Nest nest) { return WalkResult(verifyAxes(*this, nest)); })
                     .wasInterrupted());
}

ParseResult KernelOp::parse(OpAsmParser &parser, OperationState &result) {
  StringAttr name;
  SmallVector<OpAsmParser::Argument> arguments;
  return failure(
      parser.parseSymbolName(name, getSymNameAttrName(result.name), result.attributes) ||
      parser.parseArgumentList(arguments, AsmParser::Delimiter::Paren, /*allowType=*/true) ||
      parser.parseRegion(*result.addRegion(), arguments));
}

void KernelOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printer.printSymbolName(getSymName());
  printer << '(';
  llvm::interleaveComma(getBody().getArguments(), printer,
                        [&](BlockArgument argument) { printer.printRegionArgument(argument); });
  printer << ") ";
  printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}
