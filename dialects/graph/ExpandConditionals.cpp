#include "dialects/graph/ExpandConditionals.h"

#include "dialects/support/Calls.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tfaot;
using namespace tfaot::graph;

namespace {

class ConditionalExpander {
public:
  explicit ConditionalExpander(Operation *conditional)
      : conditional(conditional), builder(conditional), alternatives(conditional->getNumResults()) {
  }

  void run() {
    for (auto [region, gate] : llvm::zip_equal(conditional->getRegions(), createGates()))
      inlineBranch(region, createNode("pivot", "Identity", gate).getResult(0));
    for (auto [result, values] : llvm::zip_equal(conditional->getResults(), alternatives))
      result.replaceAllUsesWith(merge(result.getResultNumber(), values));
    conditional->erase();
  }

private:
  /// For each region, a value that is alive where the region is taken.
  SmallVector<Value> createGates() {
    Value selector = conditional->getOperand(0);
    if (isa<IfOp>(conditional)) {
      NodeOp gate = createNode("if", "Switch", {selector, selector}, 2);
      return {gate.getResult(1), gate.getResult(0)};
    }
    // Each Switch of the chain tests for one branch, and the last branch takes the rest.
    SmallVector<Value> gates;
    for (int32_t number : llvm::seq(static_cast<int32_t>(conditional->getNumRegions()) - 1)) {
      Value isOwn = createNode("is", "Equal", {selector, createIndex(number)}).getResult(0);
      NodeOp gate = createNode("if", "Switch", {selector, isOwn}, 2);
      gates.push_back(gate.getResult(1));
      selector = gate.getResult(0);
    }
    gates.push_back(selector);
    return gates;
  }

  Value createIndex(int32_t number) {
    auto value = DenseElementsAttr::get(RankedTensorType::get({}, builder.getI32Type()), number);
    NodeOp constant = createNode("number", "Const", {});
    constant.setAttrsAttr(builder.getDictionaryAttr(
        {{"dtype", DTypeAttr::get(builder.getContext(), DType::Int32)}, {"value", value}}));
    return constant.getResult(0);
  }

  void inlineBranch(Region &region, Value pivot) {
    for (Operation &op : region.front())
      guard(op, pivot);
    Operation *yield = region.front().getTerminator();
    for (auto [values, value] : llvm::zip_equal(alternatives, yield->getOperands()))
      if (!value.getDefiningOp<UndefinedOp>())
        values.push_back(value);
    yield->erase();
    for (Operation &op : llvm::make_early_inc_range(region.front()))
      if (!isa<UndefinedOp>(op))
        op.moveBefore(conditional);
  }

  /// Makes `op` dead where `pivot` is. A node that reads a value of its own region already is.
  void guard(Operation &op, Value pivot) {
    auto isOuter = [&](Value value) { return value.getParentBlock() != op.getBlock(); };
    if (auto node = dyn_cast<NodeOp>(op); node && node.getKind() != "Merge") {
      if (llvm::all_of(op.getOperands(), isOuter))
        node.getGuardsMutable().append(pivot);
      return;
    }
    OpBuilder::InsertionGuard restore(builder);
    builder.setInsertionPoint(&op);
    for (OpOperand &use : op.getOpOperands()) {
      if (!isOuter(use.get()))
        continue;
      NodeOp copy = createNode("capture", "Identity", use.get());
      copy.getGuardsMutable().append(pivot);
      copySubgraph(use.get().getDefiningOp(), copy);
      use.set(copy.getResult(0));
    }
  }

  /// A run of some outputs needs a result only where it needs the values that are merged.
  Value merge(unsigned number, ArrayRef<Value> values) {
    if (values.size() == 1)
      return values.front();
    NodeOp node = createNode(llvm::formatv("merge {0}", number), "Merge", values);
    if (!values.empty())
      copySubgraph(values.front().getDefiningOp(), node);
    return node.getResult(0);
  }

  static void copySubgraph(Operation *source, Operation *target) {
    if (Attribute subgraph = source ? source->getAttr(kSubgraphAttr) : nullptr)
      target->setAttr(kSubgraphAttr, subgraph);
    else
      target->removeAttr(kSubgraphAttr);
  }

  /// The node is named `conditional>(role)`.
  NodeOp createNode(const Twine &role, StringRef kind, ValueRange inputs, size_t numResults = 1) {
    auto named = dyn_cast<NameLoc>(conditional->getLoc());
    StringRef name = named ? named.getName().getValue() : "";
    auto node =
        NodeOp::create(builder, NameLoc::get(builder.getStringAttr(name + ">(" + role + ")")),
                       numResults, kind, inputs, builder.getDictionaryAttr({}));
    copySubgraph(conditional, node);
    return node;
  }

  Operation *conditional;
  OpBuilder builder;
  /// For each result, what the branches that define it give.
  SmallVector<SmallVector<Value, 2>> alternatives;
};

} // namespace

void graph::expandConditionals(SignatureOp signature) {
  // Inner conditionals come first, so a branch holds only nodes and loops when it is inlined.
  signature.walk([](Operation *op) {
    if (isa<IfOp, CaseOp>(op))
      ConditionalExpander(op).run();
  });
}
