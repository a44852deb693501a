// A while loop becomes a host loop. Its variables' shapes are found as a fixed point: the body is
// lowered on the hope that nothing changes, and again with each hope that proved false given up.

#include "compiler/ops/HostValues.h"
#include "compiler/ops/lowering/SignatureLowering.h"

using namespace mlir;
using namespace tfaot;

namespace {

/// How one tensor passes from round to round.
struct Variable {
  explicit Variable(Tensor tensor)
      : initial(std::move(tensor)), varies(initial.rank()),
        isOnHost(!isFloat(initial.dtype()) && isKnownOnHost(initial)) {}

  /// Appends the values that carry `tensor`.
  void pack(const Tensor &tensor, SmallVectorImpl<Value> &values) const;
  /// Takes them off the front of `values`.
  Tensor unpack(ValueRange &values) const;
  /// Gives up what does not hold for `next`. Returns whether there was anything.
  bool relax(const Tensor &next);

  Tensor initial;
  /// The dimensions that change, and so are carried too.
  llvm::SmallBitVector varies;
  /// It is carried as scalars, so that a counter never waits for a device.
  bool isOnHost;
};

class LoopLowering {
public:
  LoopLowering(graph::WhileOp loop, ArrayRef<Edge> inits, SignatureLowering &signature);
  Results run();

private:
  bool tryBody(scf::WhileOp candidate);
  bool carryChangedLists(scf::WhileOp candidate, ArrayRef<Tensor> atEntry);
  SmallVector<Value> pack(ArrayRef<Edge> edges);
  Results unpack(ValueRange values);
  SmallVector<Tensor> tensorsOf(ArrayRef<Edge> edges) const;
  [[noreturn]] void refuse(const Twine &reason) const;

  graph::WhileOp loop;
  ArrayRef<Edge> inits;
  SignatureLowering &signature;
  /// The tensors among `inits`, and then the storage of each of `carriedLists`.
  SmallVector<Variable, 0> variables;
  SmallVector<TensorList *> carriedLists;
  /// What each list holds before the loop.
  SmallVector<Tensor> listsBefore;
};

} // namespace

void Variable::pack(const Tensor &tensor, SmallVectorImpl<Value> &values) const {
  if (isOnHost)
    return llvm::append_range(values, valuesOf(hostElements(tensor)));
  Type flat = RankedTensorType::get({ShapedType::kDynamic}, getElementTypeOrSelf(tensor.value()));
  values.push_back(create<prim::ReshapeOp>(flat, tensor.value(), tensor.size().value()));
  for (unsigned axis : varies.set_bits())
    values.push_back(tensor.dim(axis).value());
}

Tensor Variable::unpack(ValueRange &values) const {
  auto take = [&] { return std::exchange(values, values.drop_front()).front(); };
  Shape shape(initial.shape());
  if (isOnHost) {
    Exprs elements;
    while (!initial.size().is(elements.size()))
      elements.emplace_back(take(), isUnsigned(initial.dtype()));
    return tensorOf(shape, elements, initial.dtype());
  }
  Value flat = take();
  for (unsigned axis : varies.set_bits())
    shape[axis] = Index::opaque(create<prim::ExtentOp>(take()));
  RankedTensorType type = tensorType(shape, getElementTypeOrSelf(flat));
  return {create<prim::ReshapeOp>(type, flat, valuesOf(shape)), initial.dtype()};
}

bool Variable::relax(const Tensor &next) {
  llvm::SmallBitVector before = varies;
  for (int64_t axis = 0; axis < initial.rank(); ++axis)
    if (!initial.dim(axis).is(next.dim(axis)))
      varies.set(axis);
  bool wasOnHost = std::exchange(isOnHost, isOnHost && varies.none() && isKnownOnHost(next));
  return varies != before || isOnHost != wasOnHost;
}

LoopLowering::LoopLowering(graph::WhileOp loop, ArrayRef<Edge> inits, SignatureLowering &signature)
    : loop(loop), inits(inits), signature(signature) {
  for (const Tensor &tensor : tensorsOf(inits))
    variables.emplace_back(tensor);
  for (const auto &list : signature.lists)
    listsBefore.push_back(list->storage);
}

Results LoopLowering::run() {
  for (;;) {
    SmallVector<Value> initial = pack(inits);
    SmallVector<Type> types(ValueRange(initial).getTypes());
    auto candidate = create<scf::WhileOp>(types, initial);
    {
      Block *test = addBlock(candidate.getBefore(), types);
      BuildScope scope(test);
      create<scf::ConditionOp>(test->getArgument(0), test->getArguments());
    }
    addBlock(candidate.getAfter(), types);
    if (tryBody(candidate))
      return unpack(candidate.getResults());

    candidate.erase();
    signature.lists.resize(listsBefore.size());
    for (auto [list, storage] : llvm::zip_equal(signature.lists, listsBefore))
      list->storage = storage;
  }
}

/// Lowers one round. Returns false if it has to be done again.
bool LoopLowering::tryBody(scf::WhileOp candidate) {
  BuildScope scope(candidate.getAfterBody());
  Results arguments = unpack(candidate.getAfterArguments());
  SmallVector<Tensor> listsAtEntry;
  for (const auto &list : signature.lists)
    listsAtEntry.push_back(list->storage);
  SmallVector<Edge, 0> next = signature.lowerRegion(loop.getLoopBody(), arguments);

  for (auto [before, after] : llvm::zip_equal(inits, next))
    if (after.isDead || before.list != after.list ||
        before.tensor.exists() != after.tensor.exists())
      refuse("has a variable that changes in kind");
  bool changed = false;
  for (auto [variable, tensor] : llvm::zip_equal(variables, tensorsOf(next))) {
    if (tensor.rank() != variable.initial.rank() || tensor.dtype() != variable.initial.dtype())
      refuse("has a variable whose rank or type changes, which is not supported");
    changed |= variable.relax(tensor);
  }
  // A list's elements get their shape only from variables whose own is settled.
  if (changed || carryChangedLists(candidate, listsAtEntry))
    return false;
  create<scf::YieldOp>(pack(next));
  return true;
}

bool LoopLowering::carryChangedLists(scf::WhileOp candidate, ArrayRef<Tensor> atEntry) {
  size_t carriedBefore = carriedLists.size();
  for (auto [list, entry, before] : llvm::zip(signature.lists, atEntry, listsBefore)) {
    if (list->storage.value() == entry.value() || llvm::is_contained(carriedLists, list.get()))
      continue;
    if (!before.exists()) {
      auto isInLoop = [&](Value leaf) {
        return candidate->isAncestor(leaf.getParentBlock()->getParentOp());
      };
      for (const Index &size : list->storage.shape())
        if (size.anyLeaf(isInLoop))
          refuse("fills a TensorArray with elements whose shape may differ from round to round, "
                 "which is not supported yet");
      BuildScope scope(candidate);
      before = filled(list->storage.shape(), 0, list->dtype);
    }
    carriedLists.push_back(list.get());
    variables.emplace_back(before).isOnHost = false;
  }
  return carriedLists.size() != carriedBefore;
}

SmallVector<Tensor> LoopLowering::tensorsOf(ArrayRef<Edge> edges) const {
  SmallVector<Tensor> tensors;
  for (const Edge &edge : edges)
    if (edge.tensor.exists())
      tensors.push_back(edge.tensor);
  for (TensorList *list : carriedLists)
    tensors.push_back(list->storage);
  return tensors;
}

/// The condition comes first. It is tested before the loop and at the end of each round, so that
/// only the body holds tensors.
SmallVector<Value> LoopLowering::pack(ArrayRef<Edge> edges) {
  SmallVector<Tensor> tensors = tensorsOf(edges);
  Tensor goOn = signature.lowerRegion(loop.getCondition(), edges).front().tensor;
  if (!goOn.exists() || goOn.dtype() != DType::Bool || !goOn.size().is(1))
    refuse("has a condition that is not one bool");
  if (!llvm::equal(tensors, tensorsOf(edges),
                   [](const Tensor &a, const Tensor &b) { return a.value() == b.value(); }))
    refuse("writes to a TensorArray in its condition, which is not supported");
  SmallVector<Value> values = valuesOf(hostElements(goOn));
  for (auto [variable, tensor] : llvm::zip_equal(variables, tensors))
    variable.pack(tensor, values);
  return values;
}

Results LoopLowering::unpack(ValueRange values) {
  values = values.drop_front();
  Results edges(inits.begin(), inits.end());
  const Variable *variable = variables.begin();
  for (Edge &edge : edges)
    if (edge.tensor.exists())
      edge.tensor = (variable++)->unpack(values);
  for (TensorList *list : carriedLists)
    list->storage = (variable++)->unpack(values);
  return edges;
}

void LoopLowering::refuse(const Twine &reason) const {
  throw Refusal{loop->getLoc(), ("the loop '" + nodeName(loop) + "' " + reason).str()};
}

Results tfaot::lowerLoop(graph::WhileOp loop, ArrayRef<Edge> inits, SignatureLowering &signature) {
  return LoopLowering(loop, inits, signature).run();
}
