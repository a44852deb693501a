// Between indices and the ops that compute them.

#include "dialects/expr/Index.h"
#include "dialects/prim/Prim.h"

using namespace mlir;
using namespace tfaot;
using Kind = Atom::Kind;

static Kind kindOf(prim::IndexFunction function) {
  if (function == prim::IndexFunction::Broadcast)
    return Kind::Broadcast;
  return function == prim::IndexFunction::Div ? Kind::Div : Kind::Mod;
}

/// What `op` computes, if it is index arithmetic, given the polynomials of its operands.
static std::optional<Index> interpret(Operation *op, function_ref<Index(Value)> of) {
  if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::MinSIOp, arith::MaxSIOp,
                       prim::IndexOp>(op))
    return std::nullopt;
  Index a = of(op->getOperand(0));
  Index b = of(op->getOperand(1));
  return llvm::TypeSwitch<Operation *, Index>(op)
      .Case([&](arith::AddIOp) { return a + b; })
      .Case([&](arith::SubIOp) { return a - b; })
      .Case([&](arith::MulIOp) { return a * b; })
      .Case([&](arith::MinSIOp) { return min(a, b); })
      .Case([&](arith::MaxSIOp) { return max(a, b); })
      .Case([&](prim::IndexOp index) { return apply(kindOf(index.getFunction()), a, b); });
}

Index Index::of(Value value, Resolver resolve) {
  // The ops form a DAG, which a plain recursion would walk once for each path.
  llvm::SmallDenseMap<Value, Index, 8> known;
  std::function<Index(Value)> visit = [&](Value next) -> Index {
    if (std::optional<int64_t> number = Expr(next).constant())
      return *number;
    if (auto found = known.find(next); found != known.end())
      return found->second;
    std::optional<Index> index = interpret(next.getDefiningOp(), visit);
    if (!index && resolve)
      index = resolve(next);
    return known[next] = index ? *index : opaque(next);
  };
  return visit(value);
}

/// One cast for each integer, so that two sizes that come from it are seen to be equal.
static Value castOnce(Value integer) {
  OpBuilder early(integer.getContext());
  early.setInsertionPointAfterValue(integer);
  auto known = dyn_cast_if_present<arith::IndexCastOp>(
      early.getInsertionPoint() == early.getBlock()->end() ? nullptr : &*early.getInsertionPoint());
  if (known && known.getIn() == integer)
    return known;
  return arith::IndexCastOp::create(early, location(), early.getIndexType(), integer);
}

/// Sees through the integer types in which a graph does its shape arithmetic. It gives up at
/// anything but sizes and constants, since other arithmetic may be meant to wrap.
static std::optional<Index> ofSizes(Value integer, int depth) {
  if (std::optional<int64_t> number = Expr(integer).constant())
    return *number;
  if (integer.getType().isIndex())
    return Index::of(integer);
  Operation *op = integer.getDefiningOp();
  if (!op || depth == 0 || !(integer.getType().isInteger(32) || integer.getType().isInteger(64)))
    return std::nullopt;
  if (isa<arith::TruncIOp, arith::IndexCastOp, arith::ExtSIOp>(op))
    return ofSizes(op->getOperand(0), depth - 1);
  if (op->getNumOperands() != 2)
    return std::nullopt;
  std::optional<Index> a = ofSizes(op->getOperand(0), depth - 1);
  std::optional<Index> b = a ? ofSizes(op->getOperand(1), depth - 1) : std::nullopt;
  if (!a || !b)
    return std::nullopt;
  // A factor of this size is that of a hash, which is meant to wrap.
  auto isHuge = [](const Index &factor) { return !llvm::isInt<25>(factor.constant().value_or(0)); };
  if (isa<arith::MulIOp>(op) && (isHuge(*a) || isHuge(*b)))
    return std::nullopt;
  if (isa<arith::DivSIOp, arith::RemSIOp>(op) && a->isNonNegative() && b->isNonNegative())
    return isa<arith::DivSIOp>(op) ? *a / *b : *a % *b;
  return interpret(op, [&](Value operand) { return operand == op->getOperand(0) ? *a : *b; });
}

Index Index::of(const Expr &integer) {
  // Deeper arithmetic stays opaque, which costs a proof at most.
  constexpr int kDepth = 10;
  if (std::optional<int64_t> number = integer.constant())
    return *number;
  // Within a primitive the integers are data, which may well overflow.
  Operation *op = integer.value().getDefiningOp();
  if (integer.isUnsigned() || integer.isBool() || integer.isVector() ||
      (op && prim::enclosingPrimitive(op)))
    return of(integer.to(builder().getIndexType()).value());
  std::optional<Index> size = ofSizes(integer.value(), kDepth);
  return size ? *size : opaque(castOnce(integer.value()));
}

/// What `prim.index` means, on vectors.
static Expr emitVectorDivision(const Atom &atom) {
  Expr a = atom.lhs;
  Expr b = max(atom.rhs, 1);
  if (atom.lhs.isNonNegative()) {
    Expr positive(a.value(), /*isUnsigned=*/true);
    return (atom.kind == Kind::Div ? positive / b : positive % b).value();
  }
  Expr roundedUp = a % b < 0;
  return atom.kind == Kind::Div ? select(roundedUp, a / b - 1, a / b)
                                : select(roundedUp, a % b + b, a % b);
}

static Expr emit(const Atom &atom) {
  auto call = [&](prim::IndexFunction function) -> Expr {
    if (atom.lhs.isVector() || atom.rhs.isVector())
      return emitVectorDivision(atom);
    Value lhs = atom.lhs.value();
    return create<prim::IndexOp>(function, lhs, atom.rhs.value()).getResult();
  };
  switch (atom.kind) {
  case Kind::Leaf:
    return atom.leaf;
  case Kind::Div:
    return call(prim::IndexFunction::Div);
  case Kind::Mod:
    return call(prim::IndexFunction::Mod);
  case Kind::Broadcast:
    return call(prim::IndexFunction::Broadcast);
  case Kind::Min:
    return min(Expr(atom.lhs), Expr(atom.rhs));
  case Kind::Max:
    return max(Expr(atom.lhs), Expr(atom.rhs));
  }
  llvm_unreachable("unknown kind of atom");
}

Index::operator Expr() const {
  Expr total;
  // Scalar terms first, so that they are broadcast once; the constant last, so that it can become
  // an instruction's displacement.
  for (bool vectors : {false, true}) {
    for (const Term &term : sum) {
      if (Index(term).isVector() != vectors)
        continue;
      Expr product = emit(*term.factors.front());
      for (const AtomRef &factor : ArrayRef(term.factors).drop_front())
        product = product * emit(*factor);
      product = term.coefficient == 1 ? product : product * term.coefficient;
      total = total.exists() ? total + product : product;
    }
  }
  if (!total.exists())
    return Expr(offset).to(builder().getIndexType());
  return offset == 0 ? total : total + offset;
}

Shape tfaot::indicesOf(ValueRange values) {
  return llvm::map_to_vector<4>(values, [](Value value) { return Index::of(value); });
}

SmallVector<Value> tfaot::valuesOf(Indices indices) {
  return llvm::map_to_vector<6>(indices, [](const Index &index) { return index.value(); });
}
