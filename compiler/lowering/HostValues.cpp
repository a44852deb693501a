#include "compiler/lowering/HostValues.h"

#include "compiler/constants/Evaluate.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/support/Elements.h"

using namespace mlir;
using namespace tfaot;

/// Room for the paddings of the highest rank in use; each element costs a few host instructions.
constexpr int64_t kMaxHostElements = 32;
/// The most primitives traced at once. Integer results are traced node by node, so only float
/// arithmetic on sizes gets deep.
constexpr size_t kMaxPrimitives = 64;

/// For a value that a run could read instead. Most depend on an input, which must be quick to see.
constexpr EvaluationLimits kOptionalEvaluation{.ops = 256, .work = int64_t{1} << 24};

static thread_local Evaluator *currentEvaluator = nullptr;

EvaluatorScope::EvaluatorScope(std::unique_ptr<Evaluator> evaluator)
    : evaluator(std::move(evaluator)) {
  currentEvaluator = this->evaluator.get();
}

EvaluatorScope::~EvaluatorScope() { currentEvaluator = nullptr; }

static Exprs scalarsOf(ElementsAttr elements) {
  Exprs scalars;
  for (int64_t position = 0; position < elements.getNumElements(); ++position)
    scalars.push_back(create<arith::ConstantOp>(elementAt(elements, position)).getResult());
  return scalars;
}

static bool isSmall(Indices shape) {
  return constantsOf(shape) && product(shape).constant() <= kMaxHostElements;
}

/// Whether `tensor` is one integer from before `loop`, if there is a loop, and so is read only
/// once.
static bool isBoundOf(Operation *loop, Value tensor) {
  return loop && !loop->isAncestor(tensor.getParentBlock()->getParentOp()) &&
         isa<IntegerType>(getElementTypeOrSelf(tensor)) &&
         cast<ShapedType>(tensor.getType()).getRank() == 0;
}

static bool isKnown(Value tensor, DenseSet<Value> &visited, Operation *loop = nullptr) {
  tensor = prim::withoutReshapes(tensor);
  if (!visited.insert(tensor).second || isBoundOf(loop, tensor))
    return true;
  Operation *op = tensor.getDefiningOp();
  if (!isa_and_present<arith::ConstantOp, prim::EmptyOp, prim::Nest>(op) ||
      visited.size() > kMaxPrimitives || !isSmall(shapeOf(tensor)))
    return false;
  auto nest = dyn_cast<prim::Nest>(op);
  if (!nest)
    return true;
  if (isa<prim::ContractOp>(op) ||
      !isSmall(joined(indicesOf(nest.getExtents()), indicesOf(nest.getReduction()))) ||
      (nest.getDest() && !isKnown(nest.getDest(), visited, loop)))
    return false;
  WalkResult walk = op->walk([&](prim::ReadOp read) {
    return isKnown(read.getSource(), visited, loop) ? WalkResult::advance()
                                                    : WalkResult::interrupt();
  });
  return !walk.wasInterrupted();
}

static void forEachPoint(ValueRange extents, function_ref<void(Indices)> body) {
  Shape shape = indicesOf(extents);
  for (int64_t position = 0; position < product(shape).constant(); ++position)
    body(delinearize(position, shape));
}

/// Whether a branch lies between the place where ops are built and `outer`.
static bool isInBranchOf(Block *outer) {
  for (Block *block = builder().getBlock(); block && block != outer;
       block = block->getParentOp()->getBlock())
    if (isa<scf::IfOp>(block->getParentOp()))
      return true;
  return false;
}

/// Reads where the tensor is defined: once, and outside any loop that it does not change in. A
/// branch's result may be a mere stand-in there, so another branch reads it for itself.
static Expr readBack(const Tensor &tensor, int64_t position) {
  Block *home = tensor.value().getParentBlock();
  for (Operation *user : tensor.value().getUsers())
    if (auto read = dyn_cast<prim::ReadOp>(user); read && read->getBlock() == home)
      if (linearize(indicesOf(read.getIndices()), tensor.shape()).is(position))
        return fromStorage(read, tensor.dtype());
  OpBuilder early = builder();
  if (!isInBranchOf(home) || !isa_and_present<scf::IfOp, prim::ForkOp>(
                                 prim::withoutReshapes(tensor.value()).getDefiningOp()))
    early.setInsertionPointAfterValue(tensor.value());
  BuildScope scope(early, location());
  return tensor(delinearize(position, tensor.shape()));
}

namespace {

class Tracer : Replay::Hooks {
public:
  explicit Tracer(Operation *loop) : loop(loop) {}

  Exprs elementsOf(Value tensor) {
    tensor = prim::withoutReshapes(tensor);
    if (auto found = traced.find(tensor); found != traced.end())
      return found->second;
    Exprs elements = trace(tensor);
    return traced[tensor] = elements;
  }

private:
  Exprs trace(Value tensor) {
    if (isBoundOf(loop, tensor) && !isKnownOnHost(Tensor(tensor)))
      return {readBack(Tensor(tensor), 0)};
    if (auto nest = tensor.getDefiningOp<prim::Nest>())
      return evaluate(nest);
    if (ElementsAttr constant; matchPattern(tensor, m_Constant(&constant)))
      return scalarsOf(constant);
    return Exprs(*product(shapeOf(tensor)).constant(), Expr(0).to(getElementTypeOrSelf(tensor)));
  }

  Exprs evaluate(prim::Nest nest) {
    Exprs elements = nest.getDest() ? elementsOf(nest.getDest()) : Exprs();
    forEachPoint(nest.getExtents(), [&](Indices indices) {
      auto reduction = dyn_cast<prim::ReduceOp>(*nest);
      Expr total = reduction ? accumulate(reduction, indices) : Expr();
      Placed placed = Replay(nest.getEpilogue(), indices, total, *this).result();
      if (!nest.getDest())
        return elements.push_back(placed.element);
      Index place = linearize(placed.place, shapeOf(nest.getDest()));
      for (auto [position, element] : llvm::enumerate(elements))
        element = select(place == position, placed.element, element);
    });
    return elements;
  }

  Expr accumulate(prim::ReduceOp op, Indices indices) {
    Expr total = identityOf(op.getCombiner(), accumulatorType(op));
    forEachPoint(op.getReduction(), [&](Indices reduced) {
      Expr term = Replay(op.getBody(), joined(indices, reduced), {}, *this).terms().front();
      total = combine(op.getCombiner(), total, term).value();
    });
    return total;
  }

  Expr read(const Access &access) override {
    Exprs elements = elementsOf(access.source);
    Index place = linearize(access.indices, shapeOf(access.source));
    Expr chosen = access.fill;
    for (auto [position, element] : llvm::enumerate(elements))
      if (Expr isIt = place == position; !isIt.isFalse())
        chosen = select(isIt, element, chosen);
    return select(access.guard, chosen, access.fill);
  }

  Operation *loop;
  DenseMap<Value, Exprs> traced;
};

} // namespace

bool tfaot::fitsOnHost(const Tensor &tensor) { return isSmall(tensor.shape()); }

bool tfaot::isKnownOnHost(const Tensor &tensor) {
  DenseSet<Value> visited;
  return fitsOnHost(tensor) && isKnown(tensor.value(), visited);
}

static std::optional<Exprs> storedElementsIfKnown(const Tensor &tensor) {
  if (!fitsOnHost(tensor))
    return std::nullopt;
  auto loop = tensor.value().getParentRegion()->getParentOfType<scf::WhileOp>();
  if (DenseSet<Value> visited; isKnown(tensor.value(), visited, loop))
    return Tracer(loop).elementsOf(tensor.value());
  if (ElementsAttr elements = evaluate(tensor.value(), *currentEvaluator, kOptionalEvaluation))
    return scalarsOf(elements);
  return std::nullopt;
}

Exprs tfaot::hostElements(const Tensor &tensor) {
  Exprs elements;
  if (std::optional<Exprs> known = storedElementsIfKnown(tensor)) {
    for (const Expr &stored : *known)
      elements.push_back(fromStorage(stored.value(), tensor.dtype()));
    return elements;
  }
  for (int64_t position = 0; position < tensor.size().constant(); ++position)
    elements.push_back(readBack(tensor, position));
  return elements;
}

Tensor tfaot::evaluateIfConstant(const Tensor &tensor) {
  if (!fitsOnHost(tensor) || isKnownOnHost(tensor))
    return tensor;
  ElementsAttr elements = evaluate(tensor.value(), *currentEvaluator);
  return elements ? reshape(constantTensor(elements, tensor.dtype()), tensor.shape()) : tensor;
}

Tensor tfaot::moveToHost(const Tensor &tensor) {
  if (isFloat(tensor.dtype()) || matchPattern(tensor.value(), m_Constant()) ||
      !isKnownOnHost(tensor))
    return tensor;
  return tensorOf(tensor.shape(), hostElements(tensor), tensor.dtype());
}
