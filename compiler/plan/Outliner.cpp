#include "compiler/plan/Outliner.h"

#include "compiler/plan/Fusion.h"
#include "dialects/expr/Nests.h"
#include "dialects/prim/DeadOps.h"
#include "dialects/prim/Formulas.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace tfaot;

static Type flatTypeOf(Value tensor) {
  bool keepsSize = prim::isByteTable(tensor.getType()) && matchPattern(tensor, m_Constant());
  return keepsSize ? tensor.getType()
                   : RankedTensorType::get({ShapedType::kDynamic}, getElementTypeOrSelf(tensor));
}

namespace {

/// Copies one primitive into an empty kernel, whose arguments it adds as it meets them.
class KernelBuilder {
public:
  KernelBuilder(Operation *primitive, prim::KernelOp kernel)
      : primitive(primitive), kernel(kernel), block(&kernel.getBody().emplaceBlock()),
        call{kernel} {}

  KernelCall build();

private:
  Value importTensor(Value outer);
  Value importScalar(Value outer);
  Index import(const Index &outer);
  Value flatten(ValueRange indices, Value outerTensor);
  void flattenAccesses();
  void flattenPlace(prim::Nest original);
  void writeToArguments(Operation *copy);

  Operation *primitive;
  prim::KernelOp kernel;
  Block *block;
  KernelCall call;
  IRMapping copies;
  DenseMap<Value, Value> arguments;
  SmallVector<std::pair<Index::AtomRef, Value>> atoms;
};

} // namespace

Value KernelBuilder::importTensor(Value outer) {
  Value root = prim::withoutReshapes(outer);
  Value &argument = arguments[root];
  if (!argument) {
    argument =
        block->insertArgument(call.written.size() + call.read.size(), flatTypeOf(root), location());
    call.read.push_back(root);
  }
  return argument;
}

Value KernelBuilder::importScalar(Value outer) {
  if (Value known = arguments.lookup(outer))
    return known;
  BuildScope scope(OpBuilder::atBlockBegin(block), location());
  if (matchPattern(outer, m_Constant()))
    return arguments[outer] = builder().clone(*outer.getDefiningOp())->getResult(0);
  Value inner = block->addArgument(outer.getType(), location());
  call.scalars.push_back(outer);
  if (outer.getType().isIndex() && Index::of(outer).isNonNegative())
    inner = create<prim::ExtentOp>(inner);
  return arguments[outer] = inner;
}

/// The host computes each atom. The kernel repeats only the sums and products, so that the algebra
/// still sees how its sizes and strides are related.
Index KernelBuilder::import(const Index &outer) {
  Index inner = outer.constantTerm();
  for (const Index::Term &term : outer.terms()) {
    Index product = term.coefficient;
    for (const Index::AtomRef &atom : term.factors) {
      auto *known = llvm::find_if(atoms, [&](const auto &entry) { return entry.first->is(*atom); });
      if (known == atoms.end()) {
        BuildScope onHost(primitive);
        known = &atoms.emplace_back(atom, importScalar(Index({1, {atom}}).value()));
      }
      product = product * Index::opaque(known->second);
    }
    inner += product;
  }
  return inner;
}

/// Moves the index arithmetic that is the same at every point to the host.
static void hoistSizes(Operation *primitive) {
  for (Region &region : primitive->getRegions()) {
    region.walk([&](Operation *op) {
      auto isOuter = [&](Value value) { return !region.isAncestor(value.getParentRegion()); };
      if ((prim::isIndexArithmetic(op) || isa<arith::ConstantOp>(op)) &&
          llvm::all_of(op->getOperands(), isOuter))
        op->moveBefore(primitive);
    });
  }
}

Value KernelBuilder::flatten(ValueRange indices, Value outerTensor) {
  Shape shape =
      llvm::map_to_vector<4>(shapeOf(outerTensor), [&](const Index &size) { return import(size); });
  return linearize(indicesOf(indices), shape).value();
}

void KernelBuilder::flattenAccesses() {
  primitive->walk([&](Operation *original) {
    auto flattenIn = [&](auto access, Value outerTensor) {
      auto inner = cast<decltype(access)>(copies.lookup(original));
      BuildScope scope(inner);
      inner.getIndicesMutable().assign(flatten(inner.getIndices(), outerTensor));
    };
    llvm::TypeSwitch<Operation *>(original)
        .Case([&](prim::ReadOp read) { flattenIn(read, read.getSource()); })
        .Case<prim::LoadOp, prim::StoreOp>([&](auto op) { flattenIn(op, op.getBuffer()); })
        .Case([&](prim::Nest nest) { flattenPlace(nest); })
        .Case([&](prim::EmptyOp empty) {
          auto inner = cast<prim::EmptyOp>(copies.lookup(original));
          BuildScope scope(inner);
          inner.getExtentsMutable().assign(product(shapeOf(empty)).value());
        });
  });
}

void KernelBuilder::flattenPlace(prim::Nest original) {
  auto nest = cast<prim::Nest>(copies.lookup(original.getOperation()));
  prim::YieldOp yield = prim::yieldOf(nest.getEpilogue());
  BuildScope scope(yield);
  SmallVector<Value> place = yield.getPlace();
  if (!original.getDest())
    place = valuesOf(parallelIndices(nest, nest.getEpilogue()));
  yield.getPlaceMutable().assign(flatten(place, original->getResult(0)));
}

void KernelBuilder::writeToArguments(Operation *copy) {
  ValueRange written = block->getArguments().take_front(copy->getNumResults());
  if (auto nest = dyn_cast<prim::Nest>(copy))
    return setDest(nest, written.front());
  auto loop = cast<prim::GridLoop>(copy);
  loop.getInitsMutable().assign(written);
  for (Value buffer : loop.getBody().getArguments().take_back(written.size()))
    buffer.setType(flatTypeOf(buffer));
  loop->walk([](Operation *op) {
    if (prim::isPrimitive(op) || isa<prim::EmptyOp>(op))
      for (Value tensor : op->getResults())
        tensor.setType(flatTypeOf(tensor));
  });
}

KernelCall KernelBuilder::build() {
  BuildScope scope(OpBuilder::atBlockEnd(block), primitive->getLoc());
  auto nest = dyn_cast<prim::Nest>(primitive);
  if (nest)
    call.written.push_back(nest.getDest());
  else
    llvm::append_range(call.written, cast<prim::GridLoop>(primitive).getInits());
  for (Value result : primitive->getResults())
    block->addArgument(flatTypeOf(result), location());
  if (nest && nest.getDest())
    arguments[prim::withoutReshapes(nest.getDest())] = block->getArgument(0);

  SetVector<Value> used;
  used.insert_range(llvm::make_filter_range(primitive->getOperands(),
                                            [](Value x) { return x.getType().isIndex(); }));
  getUsedValuesDefinedAbove(primitive->getRegions(), used);
  for (Value outer : used) {
    if (isa<RankedTensorType>(outer.getType()))
      copies.map(outer, importTensor(outer));
    else
      copies.map(outer, outer.getType().isIndex() ? import(Index::of(outer)).value()
                                                  : importScalar(outer));
  }

  Operation *copy = builder().clone(*primitive, copies);
  flattenAccesses();
  writeToArguments(copy);
  create<prim::YieldOp>(copy->getResults(), ValueRange());
  eraseDeadOps(kernel);
  if (nest)
    copy = mergeAxes(cast<prim::Nest>(copy));
  if (auto group = dyn_cast<prim::GroupOp>(copy))
    llvm::for_each(group.getMembers(), mergeAxes);
  eraseDeadOps(kernel);

  for (const Index &extent : launchExtents(copy))
    call.extents.push_back(extent.substitute([&](Value leaf) {
      Value argument = isa<BlockArgument>(leaf) ? leaf : leaf.getDefiningOp()->getOperand(0);
      size_t tensors = call.written.size() + call.read.size();
      return Index::of(call.scalars[cast<BlockArgument>(argument).getArgNumber() - tensors]);
    }));
  return call;
}

KernelCall Outliner::outline(Operation *primitive) {
  hoistSizes(primitive);
  OpBuilder detached(primitive->getContext());
  auto kernel = prim::KernelOp::create(detached, primitive->getLoc(), "kernel");
  KernelCall call = KernelBuilder(primitive, kernel).build();
  std::string text;
  llvm::raw_string_ostream stream(text);
  kernel->print(stream, OpPrintingFlags().printGenericOpForm().useLocalScope());

  auto [entry, isNew] = byText.try_emplace(text, kernel);
  if (isNew) {
    StringRef kind = primitive->getName().stripDialect();
    kernel.setSymName((kind + "_" + Twine(byText.size() - 1)).str());
    module.push_back(kernel);
  } else {
    kernel.erase();
    call.kernel = entry->second;
  }
  return call;
}

/// What one evaluation of a region costs, in multiply-adds of a tuned contraction.
static int64_t costOf(Region &region) {
  constexpr int64_t kPlainOp = 2;
  constexpr int64_t kSlowOp = 24;
  int64_t cost = 0;
  for (Operation &op : region.getOps())
    if (op.getNumResults() == 0 || !op.getResult(0).getType().isIndex())
      cost += isa<math::MathDialect>(op.getDialect()) ? kSlowOp : kPlainOp;
  return cost;
}

/// What a size in `group` is for its first tile.
static Index atFirstTile(const Index &size, Operation *group) {
  return size.substitute([&](Value leaf) -> std::optional<Index> {
    if (leaf.getParentRegion()->getParentOp() != group)
      return std::nullopt;
    auto extent = leaf.getDefiningOp<prim::ExtentOp>();
    return extent ? max(atFirstTile(Index::of(extent.getSize()), group), 0) : 0;
  });
}

Index tfaot::sumOverGroup(prim::GroupOp group, function_ref<Index(Operation *)> measure) {
  Index sum;
  for (prim::Nest member : group.getMembers())
    sum += atFirstTile(measure(member), group);
  return sum * product(launchExtents(group));
}

Index tfaot::workOf(Operation *primitive) {
  if (auto group = dyn_cast<prim::GroupOp>(primitive))
    return sumOverGroup(group, workOf);
  auto nest = dyn_cast<prim::Nest>(primitive);
  if (auto loop = dyn_cast<prim::SerialOp>(primitive); loop && isFormula(loop))
    return product(indicesOf(loop.getExtents())) * costOf(loop.getBody());
  if (!nest) {
    // A serial loop is scalar code, and presumably touches each element of its first buffer.
    constexpr int64_t kScalarStep = 100;
    return product(shapeOf(primitive->getResult(0))) * kScalarStep;
  }
  Index points = product(indicesOf(nest.getExtents()));
  Index terms = product(indicesOf(nest.getReduction()));
  auto contraction = dyn_cast<prim::ContractOp>(primitive);
  if (!contraction)
    return points * (terms * costOf(nest.getBody()) + costOf(nest.getEpilogue()));
  // Fetching a weight from the outer caches is most of the work where there are few rows.
  constexpr int64_t kFetch = 2;
  ContractionAxes axes(contraction);
  if (contraction.getQuads())
    terms = ceilDiv(terms, prim::kQuad);
  return points * (terms + costOf(nest.getEpilogue())) +
         product(axes.batchShape) * axes.columns * terms * kFetch;
}
