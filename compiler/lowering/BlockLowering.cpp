#include "compiler/lowering/BlockLowering.h"

#include "compiler/lowering/ElementTypes.h"
#include "compiler/lowering/HostValues.h"
#include "compiler/lowering/LoopCarriedValue.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;
using llvm::formatv;

/// `Index` takes int32 arithmetic on sizes to be exact, so a run must stop where that would wrap.
static void requireNoOverflow(const Node &node, const Tensor &result) {
  if (result.dtype() != DType::Int32 || !isKnownOnHost(result))
    return;
  for (const Expr &element : hostElements(result)) {
    Operation *op = element.value().getDefiningOp();
    if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::TruncIOp>(op) ||
        op->getLoc() != location())
      continue;
    // What `Index` does not see through wraps as it does in TensorFlow.
    if (Index exact = Index::of(element); !exact.value().getDefiningOp<arith::IndexCastOp>())
      node.require((exact >= INT32_MIN) & (exact <= INT32_MAX),
                   "its arithmetic on sizes gives {0}, which is too large for int32", exact);
  }
}

Edges BlockLowering::run(Block &block, ArrayRef<Edge> arguments) {
  for (auto [argument, edge] : llvm::zip_equal(block.getArguments(), arguments))
    define(argument, edge, {});
  for (Operation &op : block.without_terminator()) {
    BuildScope scope(builder(), op.getLoc());
    if (!isa<graph::InputOp>(op))
      lower(&op);
  }
  endRun(block.getTerminator());
  return llvm::map_to_vector<0>(block.getTerminator()->getOpOperands(),
                                [&](OpOperand &use) { return yield(use); });
}

void BlockLowering::lower(Operation *op) {
  auto node = dyn_cast<graph::NodeOp>(op);
  if (node && node.getKind() == "Merge")
    return lowerMerge(node);
  Path path = pathOf(op->getOperands());
  if (node && node.getKind() == "Switch" && !path.isNever())
    return lowerSwitch(node, path);

  Results results(op->getNumResults());
  if (!path.isNever()) {
    const OpEntry *entry = node ? OpTable::get().find(node.getKind()) : nullptr;
    bool isFree = entry && entry->isFree &&
                  llvm::none_of(edgesOf(node.getInputs()), std::mem_fn(&Edge::isReference));
    // Outside of the branch, a constant stays one for all later runs.
    OpBuilder outside = current ? OpBuilder(current->branch.operation()) : builder();
    Path runs = isFree ? path : whereNeeded(op, path);
    BuildScope scope(isFree ? outside : enter(runs, op), op->getLoc());
    if (isFree || runs.isAlways())
      results = lowerWork(op, runs);
    else if (!lowerUnlessItFails(op, runs, results))
      path = Path::never();
  }
  for (auto [value, edge] : llvm::zip_first(op->getResults(), results))
    define(value, std::move(edge), path);
}

namespace {

/// Where ops are being built, so that a lowering which throws can be undone.
class UndoPoint {
public:
  UndoPoint() : block(builder().getBlock()), end(builder().getInsertionPoint()), last(previous()) {}

  void eraseLaterOps() const {
    while (previous() != last)
      previous()->erase();
  }

private:
  Operation *previous() const { return end == block->begin() ? nullptr : &*std::prev(end); }

  Block *block;
  Block::iterator end;
  Operation *last;
};

} // namespace

Results BlockLowering::lowerOrLeaveUnusable(graph::NodeOp op) {
  UndoPoint before;
  try {
    return lowerNode(op);
  } catch (const Refusal &) {
    before.eraseLaterOps();
    return Results(op.getNumResults(), Unusable{"a value that cannot be computed"});
  }
}

Results BlockLowering::lowerWork(Operation *op, Path path) {
  if (auto node = dyn_cast<graph::NodeOp>(op))
    return node.getAttrs().contains(kOnlyPrintedAttr) ? lowerOrLeaveUnusable(node)
                                                      : lowerNode(node);
  return lowerLoop(cast<graph::WhileOp>(op), edgesOf(op->getOperands()), path &= given, signature);
}

/// A branch may be there to avoid just what would fail, as `x[-1]` would in a loop's first
/// iteration.
bool BlockLowering::lowerUnlessItFails(Operation *op, const Path &path, Results &results) {
  UndoPoint before;
  Edges resources = signature.resources;
  try {
    results = lowerWork(op, path);
    return true;
  } catch (const CertainFailure &failure) {
    before.eraseLaterOps();
    signature.resources = resources;
    check(boolean(false), failure.reason);
    return false;
  }
}

Results BlockLowering::lowerNode(graph::NodeOp op) {
  Edges inputs = edgesOf(op.getInputs());
  Node node(op, inputs, signature);
  const OpEntry *entry = OpTable::get().find(op.getKind());
  if (!entry)
    node.refuse("this op is not supported");
  Results results = lowerForItsTypes(node);
  if (results.size() < op.getNumResults())
    node.refuse(formatv("has no output {0}", op.getNumResults() - 1));
  for (Edge &edge : results) {
    if (!edge.tensor().exists() || (entry->isFree && !inputs.empty()))
      continue;
    if (std::optional<std::string> excess = findExcess(edge.tensor().shape()))
      node.refuse("its result of shape " + describe(edge.tensor().shape()) + " " + *excess);
    edge = edge.withTensor(moveToHost(edge.tensor()));
    requireNoOverflow(node, edge.tensor());
  }
  return results;
}

/// The Switches of one conditional share a value, which is how its Merges are seen to close it.
Expr BlockLowering::predicateOf(graph::NodeOp op) {
  Value source = op.getInputs()[1];
  Path path = pathOf(source);
  for (graph::NodeOp copy; (copy = source.getDefiningOp<graph::NodeOp>()) &&
                           copy.getKind() == "Identity" && copy.getInputs().size() == 1 &&
                           signature.edges.at(copy.getInputs()[0]).edge.tensor().exists();)
    source = copy.getInputs()[0];
  if (auto known = predicates.find(source);
      known != predicates.end() && path.implies(known->second.path))
    return known->second.value;

  endRun(op);
  Edges inputs = edgesOf(op.getInputs());
  Node node(op, inputs, signature);
  auto read = [&] { return Exprs{convert(node.scalar(1), DType::Bool)}; };
  Expr exists = isKnownOnHost(node.input(1)) ? boolean(true)
                                             : whereNeeded(source.getDefiningOp(), path).isTaken();
  Expr value = ifElse(exists, read, [] { return Exprs{boolean(false)}; }).front();
  predicates[source] = {path, value};
  return value;
}

void BlockLowering::lowerSwitch(graph::NodeOp op, const Path &path) {
  Expr predicate = predicateOf(op);
  for (auto [value, edge, side] :
       llvm::zip(op.getResults(), lowerNode(op), std::array{false, true})) {
    Path taken = path;
    define(value, edge, taken &= Path(predicate, side));
  }
}

void BlockLowering::lowerMerge(graph::NodeOp op) {
  SmallVector<size_t> numbers;
  SmallVector<Path> paths;
  for (auto [number, input] : llvm::enumerate(op.getInputs()))
    if (Path path = pathOf(input); !path.isNever()) {
      numbers.push_back(number);
      paths.push_back(path);
    }
  Path path = Path::anyOf(paths);
  Results results(op.getNumResults());
  if (!path.isNever()) {
    BuildScope scope(enter(whereNeeded(op, path), op), op.getLoc());
    Edges inputs = edgesOf(op.getInputs());
    // References stay so only if all are to one variable.
    if (!llvm::all_of(numbers,
                      [&](size_t n) { return inputs[n].hasSameHandle(inputs[numbers[0]]); }))
      for (Edge &input : inputs)
        input = Edge(signature.snapshot(input));
    Node node(op, inputs, signature);
    Edge chosen = inputs[numbers.back()];
    Expr which = convert(numbers.back(), DType::Int32);
    for (auto [number, own] : llvm::drop_begin(llvm::reverse(llvm::zip_equal(numbers, paths)))) {
      const Edge &input = inputs[number];
      if (!areOfOneKind(input, chosen))
        node.refuse(formatv("joins {0} and {1}, which is supported only if the branch is decided "
                            "when compiling; a flag can be pinned with --set",
                            input.kind(), chosen.kind()));
      Expr isTaken = own.within(path).isTaken();
      which = select(isTaken, number, which);
      if (!input.is(chosen))
        chosen = choose(isTaken, [&] { return input; }, [&] { return chosen; });
    }
    results = {chosen, tensorOf({}, {which}, DType::Int32)};
    if (results.size() < op.getNumResults())
      node.refuse(formatv("has no output {0}", op.getNumResults() - 1));
  }
  for (auto [value, edge] : llvm::zip_first(op.getResults(), results))
    define(value, std::move(edge), path);
}

Edge BlockLowering::yield(OpOperand &use) {
  Value value = use.get();
  Path path = pathOf(value);
  Edge edge = signature.edges.at(value).edge;
  if (path.isNever()) {
    edge = Unusable{"in a branch that is never taken"};
  } else if (Operation *op = value.getDefiningOp(); op && !path.isAlways()) {
    Path needed = isa<graph::SignatureOp>(use.getOwner()->getParentOp())
                      ? signature.flags.whereFetched(use.getOperandNumber())
                      : whereNeeded(op, {});
    check(path.isTaken() | !needed.isTaken(),
          "node '" + nodeName(op) + "' is in a branch that was not taken");
  }
  return edge;
}

Path BlockLowering::pathOf(ValueRange values) const {
  Path path;
  for (Value value : values)
    path &= signature.edges.at(value).path;
  return path.within(given);
}

Path BlockLowering::whereNeeded(Operation *op, Path path) const {
  return path &= signature.flags.whereNeeded(op).within(given);
}

Edges BlockLowering::edgesOf(ValueRange values) const {
  return llvm::map_to_vector<0>(values,
                                [&](Value value) { return signature.edges.at(value).edge; });
}

void BlockLowering::define(Value value, Edge edge, const Path &path) {
  signature.edges[value] = {std::move(edge), path};
  if (current)
    current->defined.push_back(value);
}

OpBuilder BlockLowering::enter(const Path &path, Operation *op) {
  if (current && !current->path.is(path))
    endRun(op);
  if (path.isAlways())
    return builder();
  if (!current)
    current.emplace(path, Branch(path.isTaken()), signature.resources);
  return OpBuilder::atBlockEnd(current->branch.trueArm());
}

static bool isUsedFrom(Operation *next, Value value) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return !next->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(next);
  });
}

void BlockLowering::endRun(Operation *next) {
  if (!current)
    return;
  SmallVector<Branch::Outcome, 0> outcomes;
  SmallVector<Edge *> places;
  for (Value value : current->defined) {
    Edge &edge = signature.edges[value].edge;
    if (current->branch.defines(edge) && isUsedFrom(next, value)) {
      outcomes.push_back({edge});
      places.push_back(&edge);
    }
  }
  for (auto [number, resource] : llvm::enumerate(signature.resources)) {
    std::optional<Edge> before;
    if (number < current->resourcesBefore.size() && !current->resourcesBefore[number].unusable())
      before = current->resourcesBefore[number];
    if (before ? !resource.is(*before) : current->branch.defines(resource)) {
      outcomes.push_back({resource, before});
      places.push_back(&resource);
    }
  }
  for (auto [place, edge] : llvm::zip_equal(places, current->branch.close(outcomes)))
    *place = edge;
  current.reset();
}
