#include "targets/gpu/WorkGroup.h"
#include "targets/vulkan/Lowerings.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

using namespace mlir;
using namespace tfaot;

/// Appends a block with the ops of `source`, whose terminator becomes a branch to `next`.
static Block *moveInto(Region &region, Block *source, ValueRange arguments, Block *next) {
  Block *block = addBlock(region, {});
  for (auto [old, replacement] : llvm::zip_equal(source->getArguments(), arguments))
    old.replaceAllUsesWith(replacement);
  block->getOperations().splice(block->end(), source->getOperations());
  Operation *terminator = block->getTerminator();
  BuildScope scope(terminator);
  if (next) {
    create<spirv::BranchOp>(next, terminator->getOperands());
    terminator->erase();
  }
  return block;
}

static Block *detachedBlock(TypeRange arguments) {
  auto *block = new Block;
  block->addArguments(arguments, SmallVector<Location>(arguments.size(), location()));
  return block;
}

static void endWithMerge(Region &region, Block *merge, ValueRange results) {
  region.push_back(merge);
  BuildScope scope(merge);
  create<spirv::MergeOp>(results);
}

static Operation *lowerIf(scf::IfOp op) {
  auto selection = create<spirv::SelectionOp>(op.getResultTypes(), spirv::SelectionControl::None);
  Region &region = selection.getBody();
  BuildScope scope(addBlock(region, {}));
  Block *merge = detachedBlock(op.getResultTypes());
  Block *whenTrue = moveInto(region, op.thenBlock(), {}, merge);
  Block *whenFalse = op.elseBlock() ? moveInto(region, op.elseBlock(), {}, merge) : merge;
  create<spirv::BranchConditionalOp>(op.getCondition(), whenTrue, ValueRange(), whenFalse,
                                     ValueRange());
  endWithMerge(region, merge, merge->getArguments());
  return selection;
}

namespace {

/// entry -> header -> test -> body -> latch -> header, and test -> merge.
class LoopBuilder {
public:
  LoopBuilder(Operation *op, ValueRange initial)
      : loop(create<spirv::LoopOp>(op->getResultTypes(), isUnrolled(op)
                                                             ? spirv::LoopControl::Unroll
                                                             : spirv::LoopControl::None)) {
    BuildScope scope(addBlock(region(), {}));
    header = addBlock(region(), initial.getTypes());
    create<spirv::BranchOp>(header, initial);
  }

  Region &region() { return loop.getBody(); }
  ValueRange carried() { return header->getArguments(); }

  /// `body` still ends in the terminator whose operands the next iteration gets.
  Operation *finish(Block *test, Value condition, Block *body, ValueRange results) {
    Block *latch = addBlock(region(), {});
    Block *merge = detachedBlock({});
    Operation *yield = body->getTerminator();
    branch(header, test);
    branch(latch, header, yield->getOperands());
    yield->erase();
    branch(body, latch);
    BuildScope scope(test);
    create<spirv::BranchConditionalOp>(condition, body, ValueRange(), merge, ValueRange());
    endWithMerge(region(), merge, results);
    return loop;
  }

private:
  static void branch(Block *from, Block *to, ValueRange arguments = {}) {
    BuildScope scope(from);
    create<spirv::BranchOp>(to, arguments);
  }

  spirv::LoopOp loop;
  Block *header;
};

} // namespace

static Operation *lowerFor(scf::ForOp op) {
  SmallVector<Value> initial{op.getLowerBound()};
  llvm::append_range(initial, op.getInitArgs());
  LoopBuilder loop(op, initial);
  Expr counter = loop.carried().front();
  Block *test = addBlock(loop.region(), {});
  BuildScope scope(test);
  Expr goesOn = counter < op.getUpperBound();
  Block *body = moveInto(loop.region(), op.getBody(), loop.carried(), nullptr);
  BuildScope atEnd(body->getTerminator());
  body->getTerminator()->insertOperands(0, (counter + op.getStep()).value());
  return loop.finish(test, goesOn.value(), body, loop.carried().drop_front());
}

static Operation *lowerWhile(scf::WhileOp op) {
  LoopBuilder loop(op, op.getInits());
  scf::ConditionOp condition = op.getConditionOp();
  Block *test = moveInto(loop.region(), op.getBeforeBody(), loop.carried(), nullptr);
  Value goesOn = condition.getCondition();
  SmallVector<Value> results = condition.getArgs();
  condition.erase();
  Block *body = moveInto(loop.region(), op.getAfterBody(), results, nullptr);
  return loop.finish(test, goesOn, body, results);
}

void vulkan::lowerControlFlow(func::FuncOp kernel) {
  kernel.walk([](Operation *op) {
    if (!isa<scf::IfOp, scf::ForOp, scf::WhileOp, func::ReturnOp>(op))
      return;
    BuildScope scope(op);
    op->replaceAllUsesWith(llvm::TypeSwitch<Operation *, Operation *>(op)
                               .Case<scf::IfOp>(lowerIf)
                               .Case<scf::ForOp>(lowerFor)
                               .Case<scf::WhileOp>(lowerWhile)
                               .Default([](Operation *) { return create<spirv::ReturnOp>(); }));
    op->erase();
  });
}
