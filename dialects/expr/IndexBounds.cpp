// What follows from the ranges of loop indices: signs, comparisons and extremes.

#include "dialects/expr/Index.h"
#include "dialects/prim/Prim.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;
using Kind = Atom::Kind;

/// Each size is built from the last, so without a bound they would grow with the model's depth.
constexpr int64_t kMaxComplexExtent = 24;

/// The bound of a loop's index, which is at least 0 and less than that.
static std::optional<Index> loopExtent(BlockArgument index) {
  Operation *loop = index.getOwner()->getParentOp();
  size_t number = index.getArgNumber();
  if (auto nest = dyn_cast<prim::Nest>(loop)) {
    size_t rank = nest.getExtents().size();
    if (number < rank)
      return Index::of(nest.getExtents()[number]);
    if (index.getParentRegion() == &nest.getBody())
      return Index::of(nest.getReduction()[number - rank]);
  }
  if (auto grid = dyn_cast<prim::GridLoop>(loop))
    return Index::of(grid.getExtents()[number]);
  // Both begin with their lower and upper bound.
  if (isa<scf::ForOp, scf::ParallelOp>(loop) && number == 0 &&
      Index::of(loop->getOperand(0)).isNonNegative())
    return Index::of(loop->getOperand(1));
  return std::nullopt;
}

static std::optional<Index> extentOf(Value leaf) {
  if (auto argument = dyn_cast<BlockArgument>(leaf))
    return loopExtent(argument);
  if (auto lanes = leaf.getDefiningOp<vector::StepOp>())
    return lanes.getType().getNumElements();
  if (auto thread = leaf.getDefiningOp<gpu::ThreadIdOp>())
    if (std::optional<APInt> bound = thread.getUpperBound())
      return bound->getSExtValue();
  return std::nullopt;
}

static Index atMost(const Index &index);

static Atom::Range rangeOf(const Atom &atom) {
  switch (atom.kind) {
  case Kind::Leaf:
    if (std::optional<Index> extent = extentOf(atom.leaf))
      return {true, *extent - 1};
    return {
        isa_and_present<prim::DimOp, prim::ExtentOp, gpu::BlockIdOp>(atom.leaf.getDefiningOp())};
  case Kind::Div: {
    Index bound = atMost(atom.lhs);
    if (bound.is(atom.lhs))
      return {atom.lhs.isNonNegative()};
    return {atom.lhs.isNonNegative(),
            (bound + 1).isNonNegative() ? ceilDiv(bound + 1, atom.rhs) - 1 : bound / atom.rhs};
  }
  case Kind::Mod:
    // A divisor of 0 counts as 1 and breaks this bound, but within a loop that happens only under a
    // guard that is false, where nothing is read.
    if (atom.rhs.constant() || !atMost(atom.lhs).is(atom.lhs))
      return {true, atom.rhs - 1};
    return {true};
  case Kind::Min:
    return {atom.lhs.isNonNegative() && atom.rhs.isNonNegative(),
            atom.lhs.constant() ? atom.lhs : atom.rhs};
  case Kind::Max:
    return {atom.rhs.isNonNegative() || atom.lhs.isNonNegative()};
  case Kind::Broadcast:
    break;
  }
  return {true};
}

const Atom::Range &Atom::range() const {
  if (!knownRange)
    knownRange = rangeOf(*this);
  return *knownRange;
}

static bool isNonNegative(const Index::AtomRef &atom) { return atom->range().isNonNegative; }

/// Puts each bounded atom at whichever end of its range makes the index largest.
static Index atMost(const Index &index) {
  Index result = index.constantTerm();
  for (const Index::Term &term : index.terms()) {
    if (!llvm::all_of(term.factors, ::isNonNegative)) {
      bool alone = term.coefficient > 0 && term.factors.size() == 1;
      std::optional<Index> bound = alone ? term.factors[0]->range().atMost : std::nullopt;
      result += bound ? *bound * term.coefficient : Index(term);
      continue;
    }
    Index product = term.coefficient;
    for (const Index::AtomRef &atom : term.factors) {
      const std::optional<Index> &bound = atom->range().atMost;
      if (!bound)
        product = product * Index({1, {atom}});
      else
        product = term.coefficient > 0 ? product * *bound : 0;
    }
    result += product;
  }
  return result;
}

static bool hasOnlyNonNegativeTerms(const Index &index) {
  return index.constantTerm() >= 0 && llvm::all_of(index.terms(), [](const Index::Term &term) {
           return term.coefficient > 0 && llvm::all_of(term.factors, ::isNonNegative);
         });
}

bool Index::isNonNegative() const {
  return hasOnlyNonNegativeTerms(*this) ||
         (!sum.empty() && hasOnlyNonNegativeTerms(-atMost(-*this)));
}

Index tfaot::min(const Index &a, const Index &b) {
  if ((b - a).isNonNegative())
    return a;
  return (a - b).isNonNegative() ? b : Atom::make(Kind::Min, a, b);
}

Index tfaot::max(const Index &a, const Index &b) {
  if ((a - b).isNonNegative())
    return a;
  return (b - a).isNonNegative() ? b : Atom::make(Kind::Max, a, b);
}

/// Whether `size` is `part`, or a broadcast of it with others.
static bool absorbs(const Index &size, const Index &part) {
  if (size.is(part))
    return true;
  if (size.terms().empty())
    return false;
  const Index::AtomRef &atom = size.terms()[0].factors[0];
  return atom->kind == Kind::Broadcast && size.is(Index({1, {atom}})) &&
         (absorbs(atom->lhs, part) || absorbs(atom->rhs, part));
}

Index tfaot::broadcast(const Index &a, const Index &b) {
  if (b.is(1) || absorbs(a, b))
    return a;
  if (a.is(1) || absorbs(b, a) || b.constant())
    return b;
  return a.constant() ? a : Atom::make(Kind::Broadcast, a, b);
}

Index tfaot::asExtent(const Index &size) {
  if (size.complexity() > kMaxComplexExtent)
    return Index::opaque(create<prim::ExtentOp>(size.value()));
  return max(size, 0);
}

Expr tfaot::operator<(const Index &a, const Index &b) {
  if ((b - a - 1).isNonNegative())
    return boolean(true);
  return (a - b).isNonNegative() ? boolean(false) : Expr(a) < Expr(b);
}

Expr tfaot::operator==(const Index &a, const Index &b) {
  if (a.is(b))
    return boolean(true);
  bool differ = (b - a - 1).isNonNegative() || (a - b - 1).isNonNegative();
  return differ ? boolean(false) : Expr(a) == Expr(b);
}

Expr tfaot::operator!=(const Index &a, const Index &b) { return !(a == b); }
Expr tfaot::operator>(const Index &a, const Index &b) { return b < a; }
Expr tfaot::operator>=(const Index &a, const Index &b) { return b <= a; }

Expr tfaot::operator<=(const Index &a, const Index &b) {
  if ((b - a).isNonNegative())
    return boolean(true);
  return (a - b - 1).isNonNegative() ? boolean(false) : Expr(a) <= Expr(b);
}

Expr tfaot::inBounds(Indices indices, Indices shape) {
  Expr inside = boolean(true);
  for (auto [index, size] : llvm::zip_equal(indices, shape))
    inside = inside & (index >= 0) & (index < size);
  return inside;
}
