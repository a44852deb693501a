#include "targets/kernel/Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace tfaot;

Lanes::Lanes(int64_t count)
    : laneCount(count), numbers(count == 1 ? Value() : laneNumbers(count).value()),
      maxActive(count) {}

Lanes Lanes::limitedTo(const Index &active) const {
  Lanes limited = *this;
  if (std::optional<int64_t> known = active.constant(); known && numbers) {
    SmallVector<bool> bits(laneCount);
    limited.maxActive = std::clamp<int64_t>(*known, 1, laneCount);
    std::fill_n(bits.begin(), std::min(*known, laneCount), true);
    auto type = VectorType::get({laneCount}, builder().getI1Type());
    limited.activeLanes = create<arith::ConstantOp>(DenseElementsAttr::get(type, bits)).getResult();
  } else if (numbers) {
    // SSE2 cannot compare 64-bit lanes.
    Type narrow = builder().getI32Type();
    limited.activeLanes = Expr(numbers).to(narrow) < Expr(min(active, laneCount)).to(narrow);
  }
  return limited;
}

Lanes Lanes::where(const Expr &condition) const {
  Lanes fewer = *this;
  // The condition of an inactive lane may be poison, which `&` would pass on.
  fewer.activeLanes = select(mask(), condition.splat(laneCount), boolean(false));
  return fewer;
}

Expr Lanes::mask(const Expr &guard) const {
  return activeLanes.exists() ? activeLanes & guard : guard.splat(laneCount);
}

std::optional<std::pair<Index, Index>> Lanes::split(const Index &index) const {
  std::optional<Index> stride = numbers ? index.strideOf(numbers) : Index(0);
  if (!stride)
    return std::nullopt;
  Index first = index - *stride * offset();
  if (first.isVector() || stride->isVector())
    return std::nullopt;
  return std::pair(first, *stride);
}

std::optional<Lanes::Pattern> Lanes::patternOf(const Index &index) const {
  Pattern pattern{index.substitute(numbers, 0)};
  if (pattern.first.isVector())
    return std::nullopt;
  for (int64_t lane : llvm::seq(maxActive)) {
    std::optional<int64_t> distance = (index.substitute(numbers, lane) - pattern.first).constant();
    if (!distance)
      return std::nullopt;
    pattern.distances.push_back(*distance);
  }
  pattern.distances.resize(laneCount);
  return pattern;
}

Expr Lanes::fillsPattern(const Expr &guard) const {
  bool isKnown = !activeLanes.exists() || matchPattern(activeLanes.value(), m_Constant());
  if (isKnown && guard.isTrue())
    return boolean(true);
  return !anyOf(isKnown ? mask(!guard) : !mask(guard));
}

Index Lanes::straighten(const Index::AtomRef &atom, Expr &condition) const {
  Index asItIs({1, {atom}});
  if (atom->leaf || !asItIs.isVector())
    return asItIs;
  auto [lhs, lhsHolds] = straighten(atom->lhs);
  auto [rhs, rhsHolds] = straighten(atom->rhs);
  auto left = split(lhs), right = split(rhs);
  if (!left || !right || !left->second.constant() || !right->second.constant())
    return asItIs;
  auto lastOf = [&](const Index &line) { return line.substitute(numbers, maxActive - 1); };

  Index result;
  Expr holds;
  if (atom->kind == Atom::Kind::Min || atom->kind == Atom::Kind::Max) {
    // The side that runs forwards is expected to win.
    if (right->second.is(1) || left->second.is(0))
      std::swap(lhs, rhs);
    Index lead = atom->kind == Atom::Kind::Max ? lhs - rhs : rhs - lhs;
    holds = (lead.substitute(numbers, 0) >= 0) & (lastOf(lead) >= 0);
    result = lhs;
  } else if (atom->kind != Atom::Kind::Broadcast && !rhs.isVector() &&
             !(rhs <= laneCount).isTrue()) {
    Index remainder = left->first % rhs + (lhs - left->first);
    holds = inBounds(lastOf(remainder), rhs);
    result = atom->kind == Atom::Kind::Div ? left->first / rhs : remainder;
  } else {
    return asItIs;
  }
  condition = condition & lhsHolds & rhsHolds & holds;
  return result;
}

std::pair<Index, Expr> Lanes::straighten(const Index &index) const {
  Index result = index.constantTerm();
  Expr condition = boolean(true);
  for (const Index::Term &term : index.terms()) {
    Index product = term.coefficient;
    for (const Index::AtomRef &atom : term.factors)
      product = product * straighten(atom, condition);
    result += product;
  }
  return {result, condition};
}

Expr tfaot::anyOf(const Expr &conditions) {
  if (!conditions.isVector())
    return conditions;
  return create<vector::ReductionOp>(vector::CombiningKind::OR, conditions.value()).getResult();
}
