#include "targets/cpu/HostProgram.h"

#include "dialects/expr/Control.h"
#include "dialects/host/Host.h"
#include "dialects/support/Elements.h"
#include "runtime/abi/Program.h"
#include "targets/kernel/ExpandIndices.h"
#include "targets/kernel/Kernel.h"
#include "targets/kernel/Pointer.h"
#include "targets/math/ExpandMath.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Rewrite/PatternApplicator.h"

using namespace mlir;
using namespace tfaot;

namespace {

class EntryLowering {
public:
  EntryLowering(func::FuncOp function, const llvm::StringMap<int64_t> &kernels,
                const DenseMap<Attribute, WeightPlace> &weights, bool isForGpu)
      : function(function), kernels(kernels), weights(weights), isForGpu(isForGpu),
        pointer(LLVM::LLVMPointerType::get(function.getContext())) {}

  void run();

private:
  /// Each returns what replaces the op's result, if it has one.
  Value lower(host::InputOp op) { return call("input", pointer, {op.getNumber()}); }
  Value lower(host::DimOp op);
  Value lower(host::WeightsOp op);
  Value lower(host::VariableOp op) { return call("variable", pointer, {op.getNumber()}); }
  Value lower(host::ArenaOp op);
  Value lower(host::AllocateOp op);
  Value lower(host::DestinationOp op);
  Value lower(host::ReleaseOp op) { return call("release", {}, {op->getOperand(0)}); }
  Value lower(host::LaunchOp op);
  Value lower(host::ReadOp op);
  Value lower(host::DownloadOp op);
  Value lower(host::CallOp op);
  Value lower(host::PreserveOp op);
  Value lower(host::OutputOp op);
  Value lower(host::AssignOp op) { return call("assign", {}, {op.getNumber(), op->getOperand(0)}); }
  Value lower(prim::CheckOp op);

  /// Calls tfaot_host_`name`. Integers are passed as words.
  Value call(StringRef name, Type result, ArrayRef<Expr> arguments);
  Value inSegment(StringRef kind, int64_t segment, int64_t offset);
  /// Stores `values` from `first` on in the one array of words, and returns where.
  Value storeWords(ArrayRef<Expr> values, int64_t first = 0);
  void exitUnless(const Expr &condition);
  void branchToExits();

  func::FuncOp function;
  const llvm::StringMap<int64_t> &kernels;
  const DenseMap<Attribute, WeightPlace> &weights;
  bool isForGpu;
  Type pointer;
  Pointer words;
  /// A buffer becomes a handle, and one of these where it does not start at 0.
  DenseMap<Value, int64_t> offsets;
  /// On a GPU, the sizes of those that lie in the arena.
  DenseMap<Value, int64_t> sizes;
};

} // namespace

Value EntryLowering::call(StringRef name, Type result, ArrayRef<Expr> arguments) {
  SmallVector<Value> values{function.getArgument(0)};
  for (const Expr &argument : arguments)
    values.push_back(!argument.isLiteral() && argument.type() == pointer
                         ? argument.value()
                         : toWord(argument).value());
  std::string symbol = ("tfaot_host_" + name).str();
  auto callee = function->getParentOfType<ModuleOp>().lookupSymbol<func::FuncOp>(symbol);
  if (!callee) {
    BuildScope scope(function);
    callee = create<func::FuncOp>(symbol, builder().getFunctionType(ValueRange(values).getTypes(),
                                                                    result ? result : TypeRange()));
    callee.setPrivate();
  }
  auto op = create<func::CallOp>(callee, values);
  return result ? op.getResult(0) : Value();
}

Value EntryLowering::inSegment(StringRef kind, int64_t segment, int64_t offset) {
  Value buffer = call(kind, pointer, {segment});
  offsets[buffer] = offset;
  return buffer;
}

Value EntryLowering::storeWords(ArrayRef<Expr> values, int64_t first) {
  for (auto [number, value] : llvm::enumerate(values))
    (words + (first + number)).store(toWord(value));
  return (words + first).address();
}

/// Structured loops cannot be left early, so an assertion holds the place until they are gone.
void EntryLowering::exitUnless(const Expr &condition) {
  create<cf::AssertOp>(condition.value(), "");
}

Value EntryLowering::lower(host::DimOp op) {
  Expr size = call("input_dim", builder().getI64Type(), {op.getInput(), op.getAxis()});
  return size.to(op.getType()).value();
}

Value EntryLowering::lower(host::WeightsOp op) {
  WeightPlace place = weights.at(op.getValue());
  return inSegment("weights", place.segment, place.offset);
}

Value EntryLowering::lower(host::ArenaOp op) {
  Value buffer = inSegment("arena", op.getSegment(), op.getOffset());
  if (isForGpu && op.getBytes() <= INT32_MAX)
    sizes[buffer] = op.getBytes();
  return buffer;
}

Value EntryLowering::lower(host::AllocateOp op) {
  Expr bytes = toWord(1);
  for (Value factor : op.getFactors()) {
    auto product = create<arith::MulUIExtendedOp>(bytes.value(), toWord(factor).value());
    bytes = select(Expr(product.getHigh()) == 0, product.getLow(), -1);
  }
  Value buffer = call("allocate", pointer, {bytes});
  exitUnless(toWord(buffer) != 0);
  return buffer;
}

/// For a buffer that exists, which shows that the product does not overflow.
static Expr bytesIn(ValueRange factors) {
  Expr bytes = toWord(1);
  for (Value factor : factors)
    bytes = bytes * toWord(factor);
  return bytes;
}

Value EntryLowering::lower(host::DestinationOp op) {
  Value buffer = op->getOperand(0);
  Expr bytes = bytesIn(op.getFactors());
  return call("destination", pointer, {op.getOutput(), buffer, offsets.lookup(buffer), bytes});
}

Value EntryLowering::lower(host::LaunchOp op) {
  Exprs size(op.getExtents().begin(), op.getExtents().end());
  size.append({op.getWork(), op.getOperations(), op.getBytes()});
  Exprs arguments;
  for (Value buffer : op.getBuffers())
    arguments.append({buffer, offsets.lookup(buffer) | sizes.lookup(buffer) << tfaot_size_shift});
  arguments.append(op.getScalars().begin(), op.getScalars().end());
  Expr status =
      call("launch", builder().getI32Type(),
           {kernels.at(op.getKernel()), storeWords(arguments, std::ssize(size)), storeWords(size)});
  exitUnless(status == 0);
  return {};
}

Value EntryLowering::lower(host::ReadOp op) {
  Value buffer = op->getOperand(0);
  int64_t bytes = bytesPerElement(op.getType());
  Expr offset = toWord(op.getPosition()) * bytes + offsets.lookup(buffer);
  exitUnless(Expr(call("read", builder().getI32Type(), {buffer, offset, words.address(), bytes})) ==
             0);
  return Pointer(words.address(), op.getType()).load().value();
}

Value EntryLowering::lower(host::DownloadOp op) {
  Value buffer = op->getOperand(0);
  Value copy =
      call("download", pointer, {buffer, offsets.lookup(buffer), bytesIn(op.getFactors())});
  exitUnless(toWord(copy) != 0);
  return copy;
}

Value EntryLowering::lower(host::CallOp op) {
  Exprs tensors;
  for (auto [buffer, dtype, shape] :
       llvm::zip_equal(op.getBuffers(), op.getDtypes(), op.getShapes())) {
    tensors.append({buffer, dtype, shape.size()});
    tensors.append(shape.begin(), shape.end());
  }
  Expr status = call(("call_" + op.getCallee()).str(), builder().getI32Type(),
                     {storeWords(tensors), op.getBuffers().size()});
  exitUnless(status == 0);
  return {};
}

Value EntryLowering::lower(host::PreserveOp op) {
  Value slices = op->getOperand(1);
  Expr status = call("preserve", builder().getI32Type(),
                     {op.getVariable(), op->getOperand(0), slices, offsets.lookup(slices),
                      op.getCount(), op.getSliceBytes()});
  exitUnless(status == 0);
  return {};
}

Value EntryLowering::lower(host::OutputOp op) {
  Value buffer = op->getOperand(0);
  Value dims = storeWords(Exprs(op.getShape().begin(), op.getShape().end()));
  return call("output", {}, {op.getNumber(), buffer, offsets.lookup(buffer), dims});
}

Value EntryLowering::lower(prim::CheckOp op) {
  Exprs arguments{op.getNumber(), 0, 0};
  llvm::copy(op.getValues().take_front(2), arguments.begin() + 1);
  ifThen(!Expr(op.getCondition()), [&] {
    call("fail", {}, arguments);
    exitUnless(boolean(false));
  });
  return {};
}

/// Each op splits its block and moves the rest of it, so the last go first.
static void lowerControlFlow(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  FrozenRewritePatternSet frozen(std::move(patterns));
  PatternApplicator applicator(frozen);
  applicator.applyDefaultCostModel();
  SmallVector<Operation *> ops;
  function.walk<WalkOrder::PreOrder, ReverseIterator>([&](Operation *op) {
    if (op != function && op->getNumRegions() > 0)
      ops.push_back(op);
  });
  PatternRewriter rewriter(function.getContext());
  for (Operation *op : ops) {
    rewriter.setInsertionPoint(op);
    if (failed(applicator.matchAndRewrite(op, rewriter)))
      llvm::report_fatal_error("a host program's loops could not be lowered");
  }
}

void EntryLowering::branchToExits() {
  lowerControlFlow(function);
  auto assertions = llvm::to_vector(function.getOps<cf::AssertOp>());
  // The conversion to LLVM's dialect would skip an exit that nothing reaches.
  if (assertions.empty())
    return;
  Block *exit = &function.getBody().emplaceBlock();
  BuildScope scope(exit);
  create<func::ReturnOp>(Expr(1).to(builder().getI32Type()).value());
  // From the last, so that splitting a block moves few ops.
  for (cf::AssertOp assertion : llvm::reverse(assertions)) {
    BuildScope before(assertion->getBlock());
    create<cf::CondBranchOp>(assertion.getArg(), assertion->getBlock()->splitBlock(assertion),
                             exit);
    assertion.erase();
  }
}

void EntryLowering::run() {
  BuildScope scope(OpBuilder::atBlockBegin(&function.front()), function.getLoc());
  function.front().addArgument(pointer, location());
  function.setType(builder().getFunctionType(pointer, builder().getI32Type()));
  int64_t maxWords = 1;
  function.walk([&](Operation *op) {
    maxWords = std::max<int64_t>(maxWords, 3 * int64_t{op->getNumOperands()});
  });
  Type word = builder().getI64Type();
  words = {create<LLVM::AllocaOp>(pointer, word, toWord(maxWords).value()), word};

  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    BuildScope here(op);
    if (isa<scf::WhileOp, scf::IfOp>(op))
      for (Value variable : host::valuesDefinedBy(op))
        if (isa<host::BufferType>(variable.getType()))
          variable.setType(pointer);
    if (isa<func::ReturnOp>(op))
      op->setOperands(Expr(0).to(builder().getI32Type()).value());
    return llvm::TypeSwitch<Operation *, WalkResult>(op)
        .Case<host::InputOp, host::DimOp, host::WeightsOp, host::VariableOp, host::ArenaOp,
              host::AllocateOp, host::DestinationOp, host::ReleaseOp, host::LaunchOp, host::ReadOp,
              host::DownloadOp, host::CallOp, host::PreserveOp, host::OutputOp, host::AssignOp,
              prim::CheckOp>([&](auto typed) {
          if (Value result = lower(typed))
            op->getResult(0).replaceAllUsesWith(result);
          op->erase();
          return WalkResult::skip();
        })
        .Default(WalkResult::advance());
  });
  branchToExits();
}

OwningOpRef<ModuleOp> tfaot::lowerHostPrograms(ModuleOp module, StringRef prefix,
                                               const DenseMap<Attribute, WeightPlace> &weights,
                                               bool isForGpu) {
  llvm::StringMap<int64_t> kernels;
  for (auto [number, kernel] : llvm::enumerate(kernelsOf(module)))
    kernels[kernel.getSymName()] = static_cast<int64_t>(number);

  OwningOpRef<ModuleOp> lowered = ModuleOp::create(module.getLoc());
  for (auto [number, entry] : llvm::enumerate(host::entriesOf(module))) {
    func::FuncOp function = entry.clone();
    function.setName((prefix + Twine(number)).str());
    lowered->push_back(function);
    // Both may make or read structured control flow.
    expandIndices(function);
    expandMath(function, {.rounding = false});
    EntryLowering(function, kernels, weights, isForGpu).run();
  }
  return lowered;
}
