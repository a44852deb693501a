#include "compiler/plan/PreserveSlices.h"

#include "dialects/expr/Nests.h"
#include "dialects/support/Elements.h"

using namespace mlir;
using namespace tfaot;

namespace {

/// Where a primitive writes, as a formula of the indices of the loops around that write.
class Write {
public:
  static std::optional<Write> of(OpOperand &use);

  /// Takes the last axes off `place` as far as loops run over them, and returns the slice's size.
  int64_t takeSlice(Indices shape);
  /// Collects the ops and the loops that `place` needs. Fails if it needs anything else.
  LogicalResult trace();
  Shape domain() const;
  /// For each point of the domain, the number of its slice.
  Tensor listSlices(Indices shape) const;

private:
  LogicalResult trace(Value value);
  LogicalResult addLoopsAround(Operation *store);

  Operation *primitive = nullptr;
  SmallVector<Value> place;
  DenseMap<Value, Index> extents;
  SetVector<Value> loops;
  /// Each comes after what it uses.
  SetVector<Operation *> ops;
};

} // namespace

std::optional<Write> Write::of(OpOperand &use) {
  Write write;
  write.primitive = use.getOwner();
  auto addLoops = [&](ValueRange extents, Region &region) {
    for (auto [extent, index] : llvm::zip_first(extents, region.getArguments()))
      write.extents[index] = Index::of(extent);
  };
  if (auto nest = dyn_cast<prim::Nest>(write.primitive)) {
    addLoops(nest.getExtents(), nest.getEpilogue());
    write.place = prim::yieldOf(nest.getEpilogue()).getPlace();
    return write;
  }
  auto loop = dyn_cast<prim::SerialOp>(write.primitive);
  if (!loop)
    return std::nullopt;
  auto stores = llvm::filter_to_vector(
      loop.getBody().getArgument(use.getOperandNumber()).getUsers(), llvm::IsaPred<prim::StoreOp>);
  if (stores.size() != 1 || failed(write.addLoopsAround(stores.front())))
    return std::nullopt;
  addLoops(loop.getExtents(), loop.getBody());
  write.place = cast<prim::StoreOp>(stores.front()).getIndices();
  return write;
}

/// Branches are ignored, since it does no harm to preserve too much.
LogicalResult Write::addLoopsAround(Operation *store) {
  auto isInner = [&](Value leaf) {
    return primitive->isAncestor(leaf.getParentBlock()->getParentOp());
  };
  for (auto loop = store->getParentOfType<scf::ForOp>(); loop && primitive->isAncestor(loop);
       loop = loop->getParentOfType<scf::ForOp>()) {
    Index end = Index::of(loop.getUpperBound());
    if (!Index::of(loop.getLowerBound()).is(0) || end.anyLeaf(isInner))
      return failure();
    extents[loop.getInductionVar()] = end;
  }
  return success();
}

int64_t Write::takeSlice(Indices shape) {
  int64_t elements = 1;
  while (!place.empty()) {
    const Index &size = shape[place.size() - 1];
    if (!size.is(1) && !extents.lookup(place.back()).is(size))
      break;
    elements *= size.constantTerm();
    place.pop_back();
  }
  return elements;
}

LogicalResult Write::trace() {
  return success(llvm::all_of(place, [&](Value index) { return succeeded(trace(index)); }));
}

LogicalResult Write::trace(Value value) {
  Operation *op = value.getDefiningOp();
  if (!primitive->isAncestor(value.getParentBlock()->getParentOp()) || ops.contains(op))
    return success();
  if (!op) {
    loops.insert(value);
    return success(extents.contains(value));
  }
  // Within a branch, a read or a division may be safe only by the branch's condition.
  Operation *branch = op->getParentOfType<scf::IfOp>();
  bool isGuarded = branch && primitive->isAncestor(branch) && !isSpeculatable(op);
  if (op->getNumRegions() > 0 || isa<prim::LoadOp>(op) || isGuarded ||
      llvm::any_of(op->getOperands(), [&](Value operand) { return failed(trace(operand)); }))
    return failure();
  ops.insert(op);
  return success();
}

Shape Write::domain() const {
  return llvm::map_to_vector<4>(loops, [&](Value index) { return extents.at(index); });
}

Tensor Write::listSlices(Indices shape) const {
  return map(domain(), [&](Indices i) {
    IRMapping copies;
    copies.map(loops, valuesOf(i));
    for (Operation *op : ops)
      builder().clone(*op, copies);
    Shape first = llvm::map_to_vector<4>(
        place, [&](Value index) { return Index::of(copies.lookupOrDefault(index)); });
    return convert(linearize(first, shape.take_front(first.size())), DType::Int64);
  });
}

LogicalResult tfaot::preserveSlices(OpOperand &use, size_t variable) {
  // What the runtime keeps for each slice beside its elements.
  constexpr int64_t kRecordBytes = 32;
  Shape shape = shapeOf(use.get());
  std::optional<Write> write = Write::of(use);
  if (!write || !constantsOf(shape))
    return failure();
  int64_t elementBytes = bytesPerElement(getElementTypeOrSelf(use.get()));
  int64_t sliceBytes = write->takeSlice(shape) * elementBytes;
  if (failed(write->trace()) || sliceBytes == 0 ||
      (product(write->domain()) * (sliceBytes + kRecordBytes) - product(shape) * elementBytes)
          .isNonNegative())
    return failure();
  BuildScope scope(use.getOwner());
  create<prim::PreserveOp>(use.get(), write->listSlices(shape).value(), variable, sliceBytes);
  return success();
}
