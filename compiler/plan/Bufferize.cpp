// Bufferization: tensors become buffers. Each primitive is outlined into a kernel, and each
// function becomes the host program that allocates the buffers and launches the kernels.

#include "compiler/plan/LaunchProfile.h"
#include "compiler/plan/Outliner.h"
#include "compiler/plan/Passes.h"
#include "dialects/expr/Nests.h"
#include "dialects/host/Host.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/support/Elements.h"
#include "dialects/support/Ports.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;

static bool isTensor(Value value) { return isa<RankedTensorType>(value.getType()); }

namespace {

/// Adds host ops beside the ops on tensors. It erases those last, because shapes are read from
/// them.
class Bufferizer {
public:
  Bufferizer(func::FuncOp function, Outliner &outliner) : function(function), outliner(outliner) {}
  void run();

private:
  void convert(Operation *op);
  void launch(Operation *primitive);
  void callOnHost(prim::CallOp call);
  void handOver(OpOperand &result);
  void retypeControlFlow();
  Value allocate(Value tensor);
  /// A tensor that a loop or a branch defines is retyped in place, so it is its own buffer.
  Value bufferOf(Value tensor) const {
    return buffers.lookupOrDefault(prim::withoutReshapes(tensor));
  }

  func::FuncOp function;
  Outliner &outliner;
  IRMapping buffers;
  SmallVector<Operation *> obsolete;
  SmallVector<std::pair<Value, Value>> newScalars;
};

} // namespace

/// Their product is its size in bytes.
static SmallVector<Value> sizeFactorsOf(Value tensor) {
  Shape factors = shapeOf(tensor);
  factors.push_back(bytesPerElement(getElementTypeOrSelf(tensor)));
  return valuesOf(factors);
}

Value Bufferizer::allocate(Value tensor) { return create<host::AllocateOp>(sizeFactorsOf(tensor)); }

void Bufferizer::callOnHost(prim::CallOp call) {
  SmallVector<Value> copies;
  SmallVector<SmallVector<Value>> shapes;
  for (Value tensor : call.getTensors()) {
    copies.push_back(create<host::DownloadOp>(bufferOf(tensor), sizeFactorsOf(tensor)));
    shapes.push_back(valuesOf(shapeOf(tensor)));
  }
  create<host::CallOp>(call.getCallee(), copies, llvm::to_vector_of<ValueRange>(shapes),
                       call.getDtypes());
}

void Bufferizer::launch(Operation *primitive) {
  KernelCall call = outliner.outline(primitive);
  SmallVector<Value> arguments;
  for (auto [result, initial] : llvm::zip_equal(primitive->getResults(), call.written)) {
    arguments.push_back(initial ? bufferOf(initial) : allocate(result));
    buffers.map(result, arguments.back());
  }
  for (Value source : call.read)
    arguments.push_back(bufferOf(source));
  SmallVector<Value> extents = valuesOf(call.extents);
  Value work = workOf(primitive).value();
  Value operations = operationsOf(primitive).value();
  Value bytes = bytesMovedBy(primitive).value();
  create<host::LaunchOp>(call.kernel.getSymName(), arguments, call.scalars, extents, work,
                         operations, bytes, builder().getStringAttr(describeShapes(primitive)));
}

void Bufferizer::handOver(OpOperand &result) {
  Value buffer = bufferOf(result.get());
  if (std::optional<size_t> variable = variableAssignedBy(result))
    create<host::AssignOp>(*variable, buffer);
  else
    create<host::OutputOp>(result.getOperandNumber(), buffer, valuesOf(shapeOf(result.get())));
}

void Bufferizer::convert(Operation *op) {
  BuildScope scope(op);
  if (prim::isPrimitive(op)) {
    launch(op);
  } else if (auto empty = dyn_cast<prim::EmptyOp>(op)) {
    buffers.map(empty.getResult(), allocate(empty));
  } else if (auto constant = dyn_cast<arith::ConstantOp>(op); constant && isTensor(constant)) {
    buffers.map(constant.getResult(),
                create<host::WeightsOp>(cast<ElementsAttr>(constant.getValue())));
  } else if (auto dim = dyn_cast<prim::DimOp>(op)) {
    uint64_t input = cast<BlockArgument>(dim.getInput()).getArgNumber();
    newScalars.emplace_back(dim, create<host::DimOp>(input, dim.getAxis()));
  } else if (auto read = dyn_cast<prim::ReadOp>(op)) {
    Value position = positionOf(read).value();
    newScalars.emplace_back(
        read, create<host::ReadOp>(read.getType(), bufferOf(read.getSource()), position));
  } else if (auto call = dyn_cast<prim::CallOp>(op)) {
    callOnHost(call);
  } else if (auto preserve = dyn_cast<prim::PreserveOp>(op)) {
    create<host::PreserveOp>(bufferOf(preserve.getTensor()), bufferOf(preserve.getSlices()),
                             product(shapeOf(preserve.getSlices())).value(), preserve.getVariable(),
                             preserve.getSliceBytes());
  } else if (isa<func::ReturnOp>(op)) {
    for (OpOperand &result : op->getOpOperands())
      handOver(result);
    return op->setOperands({});
  } else if (!isa<prim::ReshapeOp>(op)) {
    return;
  }
  obsolete.push_back(op);
}

void Bufferizer::retypeControlFlow() {
  SmallVector<Value> variables;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<scf::WhileOp, scf::IfOp, scf::YieldOp>(op))
      return prim::isPrimitive(op) ? WalkResult::skip() : WalkResult::advance();
    for (OpOperand &use : op->getOpOperands())
      if (isTensor(use.get()))
        use.set(bufferOf(use.get()));
    llvm::copy_if(host::valuesDefinedBy(op), std::back_inserter(variables), isTensor);
    return WalkResult::advance();
  });
  for (Value variable : variables)
    variable.setType(host::BufferType::get(function.getContext(), host::MemorySpace::Device));
}

void Bufferizer::run() {
  SmallVector<Operation *> ops;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    ops.push_back(op);
    return prim::isPrimitive(op) ? WalkResult::skip() : WalkResult::advance();
  });
  BuildScope scope(OpBuilder::atBlockBegin(&function.front()), function.getLoc());
  for (auto [number, argument] : llvm::enumerate(function.getArguments())) {
    std::optional<size_t> variable = Port::fromAttributes(function.getArgAttrDict(number)).variable;
    buffers.map(argument, variable ? create<host::VariableOp>(*variable).getResult()
                                   : create<host::InputOp>(number).getResult());
  }
  for (Operation *op : ops)
    convert(op);

  retypeControlFlow();
  for (auto [old, replacement] : newScalars)
    old.replaceAllUsesWith(replacement);
  for (Operation *op : llvm::reverse(obsolete))
    op->erase();
  function.front().eraseArguments(0, function.getNumArguments());
  function.setType(builder().getFunctionType({}, {}));
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  eraseDeadOps(function);
}

/// Oclgrind charges a kernel with the shared memory of all whose names begin with its own.
static void padKernelNumbers(ModuleOp module) {
  std::vector<prim::KernelOp> kernels = kernelsOf(module);
  size_t digits = std::to_string(std::max<size_t>(kernels.size(), 1) - 1).size();
  auto padded = [&](StringRef name) {
    auto [kind, number] = name.rsplit('_');
    return (kind + "_" + std::string(digits - number.size(), '0') + number).str();
  };
  for (prim::KernelOp kernel : kernels)
    kernel.setSymName(padded(kernel.getSymName()));
  module.walk([&](host::LaunchOp launch) { launch.setKernel(padded(launch.getKernel())); });
}

static LogicalResult bufferize(ModuleOp module) {
  Outliner outliner(module);
  for (func::FuncOp function : host::entriesOf(module))
    Bufferizer(function, outliner).run();
  padKernelNumbers(module);
  return success();
}

std::unique_ptr<Pass> tfaot::createBufferize() {
  return modulePass<bufferize>("bufferize",
                               "Turn tensors into buffers, and primitives into kernel launches");
}
