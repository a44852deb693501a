// Quotients and remainders of indices, which reshapes and tiles make and mostly cancel.

#include "dialects/expr/Index.h"

#include <numeric>

using namespace mlir;
using namespace tfaot;
using Kind = Atom::Kind;

namespace {
struct Division {
  Index quotient, remainder;
};
} // namespace

/// `term / divisor`, if that is a term.
static std::optional<Index> divideTerm(Index::Term term, const Index::Term &divisor) {
  if (term.coefficient % divisor.coefficient != 0)
    return std::nullopt;
  term.coefficient /= divisor.coefficient;
  for (const Index::AtomRef &factor : divisor.factors) {
    auto *found = llvm::find_if(term.factors, [&](auto &own) { return own->is(*factor); });
    if (found == term.factors.end())
      return std::nullopt;
    term.factors.erase(found);
  }
  return Index(std::move(term));
}

/// Polynomial division: takes the plain multiples of `divisor` out of `dividend`.
static Division takeMultiples(const Index &dividend, const Index &divisor) {
  Index::Term leading{divisor.constantTerm(), {}};
  for (const Index::Term &term : divisor.terms())
    if (term.factors.size() > leading.factors.size())
      leading = term;
  Division result{0, dividend};
  if (leading.factors.empty()) {
    result.quotient = llvm::divideFloorSigned(dividend.constantTerm(), leading.coefficient);
    result.remainder = dividend - result.quotient * divisor;
  }
  // Each step takes out at least one of the dividend's terms, if the division is of any use.
  for (size_t step = 0; step < dividend.terms().size(); ++step) {
    std::optional<Index> part;
    for (const Index::Term &term : result.remainder.terms())
      if (!part)
        part = divideTerm(term, leading);
    if (!part)
      break;
    result.quotient += *part;
    result.remainder = result.remainder - *part * divisor;
  }
  return result;
}

static bool isBelow(const Index &index, const Index &bound) {
  return index.isNonNegative() && (bound - 1 - index).isNonNegative();
}

/// The atom that `index` consists of, if it is of this kind.
static const Atom *soleAtom(const Index &index, Kind kind) {
  if (index.terms().empty())
    return nullptr;
  const Index::AtomRef &atom = index.terms()[0].factors[0];
  return atom->kind == kind && index.is(Index({1, {atom}})) ? atom.get() : nullptr;
}

static Division divide(const Index &dividend, const Index &divisor);

/// Cancels a common factor: (8t + lane) / 16 is t / 2 when lane < 8.
static std::optional<Division> cancelFactor(const Index &dividend, int64_t divisor) {
  for (const Index::Term &term : dividend.terms()) {
    int64_t factor = std::gcd(term.coefficient, divisor);
    if (factor == 1)
      continue;
    Division parts = takeMultiples(dividend, factor);
    if (!isBelow(parts.remainder, factor))
      continue;
    Division coarse = divide(parts.quotient, divisor / factor);
    return Division{coarse.quotient, coarse.remainder * factor + parts.remainder};
  }
  return std::nullopt;
}

static Division divide(const Index &dividend, const Index &divisor) {
  std::optional<int64_t> number = divisor.constant();
  if (number && *number <= 1)
    return {dividend, 0};
  auto [whole, rest] = takeMultiples(dividend, divisor);
  if (rest.is(0) || isBelow(rest, divisor))
    return {whole, rest};
  if (rest.complexity() > dividend.complexity() || (!number && !rest.isNonNegative()))
    std::tie(whole, rest) = std::pair(Index(0), dividend);

  if (std::optional<Division> parts = number ? cancelFactor(rest, *number) : std::nullopt)
    return {whole + parts->quotient, parts->remainder};
  const Atom *inner = soleAtom(rest, Kind::Div);
  Index quotient =
      inner ? inner->lhs / (inner->rhs * divisor) : Atom::make(Kind::Div, rest, divisor);
  return {whole + quotient, Atom::make(Kind::Mod, rest, divisor)};
}

Index tfaot::operator/(const Index &a, const Index &b) { return divide(a, b).quotient; }
Index tfaot::operator%(const Index &a, const Index &b) { return divide(a, b).remainder; }

Index tfaot::ceilDiv(const Index &a, const Index &b) {
  Division parts = divide(a, b);
  return parts.remainder.is(0) ? parts.quotient : (a + b - 1) / b;
}

Index Index::recombine() const {
  for (const Term &term : sum) {
    for (auto [position, atom] : llvm::enumerate(term.factors)) {
      if (atom->kind != Kind::Mod)
        continue;
      Term others = term;
      others.factors.erase(others.factors.begin() + position);
      Index remainder = atom->lhs - atom->lhs / atom->rhs * atom->rhs;
      Index rewritten = *this - Index(term) + Index(others) * remainder;
      if (rewritten.complexity() < complexity())
        return rewritten.recombine();
    }
  }
  return *this;
}
