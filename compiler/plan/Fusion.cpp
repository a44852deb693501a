#include "compiler/plan/Fusion.h"

using namespace mlir;
using namespace tfaot;

/// Bounds compile time, register pressure, and the 1,024 bytes of arguments of old OpenCL devices.
constexpr size_t kMaxOps = 300;
constexpr size_t kMaxReads = 24;
/// An elementary function becomes a polynomial, whose coefficients a loop keeps in registers.
constexpr size_t kOpsInFunction = 12;

size_t tfaot::countOps(prim::Nest nest) {
  size_t count = 0;
  for (Region &region : nest->getRegions())
    for (Operation &op : region.getOps())
      count += isa<math::MathDialect>(op.getDialect()) ? kOpsInFunction : 1;
  return count;
}

SmallVector<prim::ReadOp> tfaot::readsIn(Operation *op) {
  SmallVector<prim::ReadOp> reads;
  op->walk([&](prim::ReadOp read) { reads.push_back(read); });
  return reads;
}

SmallVector<Block *> tfaot::blocksWithNests(Operation *op) {
  SetVector<Block *, SmallVector<Block *>> blocks;
  op->walk([&](prim::Nest nest) { blocks.insert(nest->getBlock()); });
  return blocks.takeVector();
}

bool tfaot::fitInOneKernel(prim::Nest a, prim::Nest b) {
  return countOps(a) + countOps(b) <= kMaxOps && readsIn(a).size() + readsIn(b).size() <= kMaxReads;
}

bool tfaot::readsOverwritten(prim::Nest producer, prim::Nest consumer) {
  Block *block = producer->getBlock();
  Operation *last = block->findAncestorOpInBlock(*consumer);
  return llvm::any_of(readsIn(producer), [&](prim::ReadOp read) {
    Value source = prim::withoutReshapes(read.getSource());
    return source.getParentBlock() == block && !matchPattern(source, m_Constant()) &&
           llvm::any_of(prim::usesThroughReshapes(source), [&](OpOperand *use) {
             Operation *user = use->getOwner();
             return prim::isPrimitive(user) && user->getBlock() == block &&
                    producer->isBeforeInBlock(user) && !last->isBeforeInBlock(user);
           });
  });
}

bool tfaot::hasChecks(prim::Nest nest) {
  return nest->walk([](prim::CheckOp) { return WalkResult::interrupt(); }).wasInterrupted();
}

void tfaot::setDest(prim::Nest nest, Value dest) {
  llvm::TypeSwitch<Operation *>(nest).Case<prim::MapOp, prim::ReduceOp, prim::ContractOp>(
      [&](auto op) { op.getDestMutable().assign(dest); });
  nest->getResult(0).setType(dest.getType());
}

static bool isSameValue(const Expr &a, const Expr &b) {
  Attribute first;
  Attribute second;
  return a.value() == b.value() ||
         (matchPattern(a.value(), m_Constant(&first)) &&
          matchPattern(b.value(), m_Constant(&second)) && first == second);
}

Expr Substitution::read(const Access &access) {
  if (!guard.exists())
    return readOnce(access);
  return readOnce({access.source, access.indices, guard & access.guard, access.fill});
}

Expr Substitution::readOnce(const Access &access) {
  for (const auto &[earlier, element] : done)
    if (earlier.source == access.source && areSame(earlier.indices, access.indices) &&
        isSameValue(earlier.guard, access.guard) && isSameValue(earlier.fill, access.fill))
      return element;
  bool isProducer = prim::withoutReshapes(access.source) == producer->getResult(0);
  Expr element = isProducer ? compute(access) : Hooks::read(access);
  done.emplace_back(access, element);
  return element;
}

/// Whether `element` is a read that gives `fill` whenever `guard` is false.
static bool fillsItself(const Expr &element, const Access &access) {
  auto read = element.value().getDefiningOp<prim::ReadOp>();
  if (!read || !read.getGuard() || !isSameValue(read.getFill(), access.fill))
    return false;
  auto both = read.getGuard().getDefiningOp<arith::AndIOp>();
  return read.getGuard() == access.guard.value() ||
         (both && llvm::is_contained(both->getOperands(), access.guard.value()));
}

Expr Substitution::compute(const Access &access) {
  Shape shape = shapeOf(producer->getResult(0));
  Shape indices = access.indices;
  if (Shape seenAs = shapeOf(access.source); !areSame(seenAs, shape))
    indices = delinearize(linearize(indices, seenAs), shape);

  guard = access.guard;
  Expr element = Replay(producer.getEpilogue(), indices, total, *this).result().element;
  guard = Expr();
  return fillsItself(element, access) ? element : select(access.guard, element, access.fill);
}

void Substitution::check(prim::CheckOp op, const Expr &condition) {
  Hooks::check(op, guard.exists() ? condition | !guard : condition);
}

void tfaot::replaceByBranch(prim::Nest nest, const Expr &condition, function_ref<Value()> whenTrue,
                            function_ref<Value()> whenFalse) {
  Type type = nest->getResult(0).getType();
  auto branch = create<scf::IfOp>(type, condition.value(), /*withElseRegion=*/true);
  for (auto [arm, build] : llvm::zip_equal(branch->getRegions(), std::array{whenTrue, whenFalse})) {
    BuildScope within(&arm.front());
    create<scf::YieldOp>(build());
  }
  replaceNest(nest, create<prim::ReshapeOp>(type, branch.getResult(0),
                                            valuesOf(shapeOf(nest->getResult(0)))));
}

static void eraseUnusedReshapes(Value tensor) {
  for (Operation *user : llvm::make_early_inc_range(tensor.getUsers())) {
    if (!isa<prim::ReshapeOp>(user))
      continue;
    eraseUnusedReshapes(user->getResult(0));
    if (user->use_empty())
      user->erase();
  }
}

void tfaot::eraseIfUnused(Value tensor) {
  eraseUnusedReshapes(tensor);
  if (tensor.use_empty())
    tensor.getDefiningOp()->erase();
}
