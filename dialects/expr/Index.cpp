// The ring operations on indices, and queries of their structure.

#include "dialects/expr/Index.h"

#include "dialects/prim/Prim.h"

using namespace mlir;
using namespace tfaot;
using Kind = Atom::Kind;

// Sizes come from the model, so they may overflow. They then saturate, and the size is refused.
static int64_t addSaturating(int64_t a, int64_t b) {
  int64_t result = 0;
  if (llvm::AddOverflow(a, b, result))
    return a < 0 ? -INT64_MAX : INT64_MAX;
  return result;
}

static int64_t mulSaturating(int64_t a, int64_t b) {
  int64_t result = 0;
  if (llvm::MulOverflow(a, b, result))
    return (a < 0) != (b < 0) ? -INT64_MAX : INT64_MAX;
  return result;
}

static bool haveSameFactors(const Index::Term &a, const Index::Term &b) {
  return std::ranges::is_permutation(
      a.factors, b.factors, [](const auto &x, const auto &y) { return x == y || x->is(*y); });
}

Index Atom::make(Kind kind, Index lhs, Index rhs) {
  return Index({1, {std::make_shared<Atom>(Atom{kind, {}, std::move(lhs), std::move(rhs)})}});
}

/// It does not depend on the order of terms or of factors.
static uint64_t hashOf(const Index &index) {
  uint64_t sum = index.constantTerm();
  for (const Index::Term &term : index.terms()) {
    uint64_t factors = 0;
    for (const Index::AtomRef &atom : term.factors)
      factors += atom->hash;
    sum += llvm::hash_combine(term.coefficient, factors);
  }
  return sum;
}

uint64_t Atom::computeHash() const {
  uint64_t first = hashOf(lhs), second = hashOf(rhs);
  if (commutes() && first > second)
    std::swap(first, second);
  return llvm::hash_combine(kind, leaf, first, second);
}

bool Atom::is(const Atom &other) const {
  if (hash != other.hash || kind != other.kind || leaf != other.leaf)
    return false;
  return (lhs.is(other.lhs) && rhs.is(other.rhs)) ||
         (commutes() && lhs.is(other.rhs) && rhs.is(other.lhs));
}

Index::Index(Term term) {
  if (term.factors.empty())
    offset = term.coefficient;
  else if (term.coefficient != 0)
    sum.push_back(std::move(term));
}

Index Index::opaque(Value value) {
  return Index({1, {std::make_shared<Atom>(Atom{Kind::Leaf, value})}});
}

std::optional<int64_t> Index::constant() const {
  return sum.empty() ? std::optional(offset) : std::nullopt;
}

// Terms keep the order in which they were added: sorting them by address would make the output
// differ from run to run.
bool Index::is(const Index &other) const {
  return offset == other.offset &&
         std::ranges::is_permutation(sum, other.sum, [](const Term &a, const Term &b) {
           return a.coefficient == b.coefficient && haveSameFactors(a, b);
         });
}

bool Index::anyLeaf(function_ref<bool(Value)> test) const {
  return llvm::any_of(sum, [&](const Index::Term &term) {
    return llvm::any_of(term.factors, [&](const Index::AtomRef &atom) {
      return atom->leaf ? test(atom->leaf) : atom->lhs.anyLeaf(test) || atom->rhs.anyLeaf(test);
    });
  });
}

bool Index::isVector() const {
  return anyLeaf([](Value leaf) { return isa<VectorType>(leaf.getType()); });
}

bool Index::uses(Value leaf) const {
  return anyLeaf([&](Value other) { return other == leaf; });
}

std::optional<Index> Index::strideOf(Value leaf) const {
  // What is opaque may still have been computed from `leaf`, as a resized image's pixel is.
  if (anyLeaf([&](Value other) { return other != leaf && prim::dependsOn(other, leaf); }))
    return std::nullopt;
  Index stride;
  for (Term term : sum) {
    auto *found = llvm::find_if(term.factors, [&](auto &atom) { return atom->leaf == leaf; });
    bool grows = found != term.factors.end();
    if (grows)
      term.factors.erase(found);
    Index rest(std::move(term));
    if (rest.uses(leaf))
      return std::nullopt;
    if (grows)
      stride += rest;
  }
  return stride;
}

Index Index::substitute(Resolver resolve) const {
  Index result = offset;
  for (const Term &term : sum) {
    Index product = term.coefficient;
    for (const AtomRef &atom : term.factors)
      product = product * (atom->leaf ? resolve(atom->leaf).value_or(Index({1, {atom}}))
                                      : apply(atom->kind, atom->lhs.substitute(resolve),
                                              atom->rhs.substitute(resolve)));
    result += product;
  }
  return result;
}

Index Index::substitute(Value leaf, const Index &replacement) const {
  return substitute(
      [&](Value other) { return other == leaf ? std::optional(replacement) : std::nullopt; });
}

int64_t Index::complexity() const {
  int64_t count = 0;
  for (const Term &term : sum)
    for (const AtomRef &atom : term.factors)
      count += 1 + atom->lhs.complexity() + atom->rhs.complexity();
  return count;
}

Index &Index::operator+=(const Index &other) {
  offset = addSaturating(offset, other.offset);
  for (const Term &term : other.sum) {
    auto *like = llvm::find_if(sum, [&](const Term &own) { return haveSameFactors(own, term); });
    if (like == sum.end()) {
      sum.push_back(term);
      continue;
    }
    like->coefficient = addSaturating(like->coefficient, term.coefficient);
    if (like->coefficient == 0)
      sum.erase(like);
  }
  return *this;
}

Index tfaot::operator+(Index a, const Index &b) { return a += b; }
Index tfaot::operator-(const Index &a, const Index &b) { return a + -b; }
Index tfaot::operator-(const Index &a) { return a * -1; }

Index tfaot::operator*(const Index &a, const Index &b) {
  Index result = mulSaturating(a.constantTerm(), b.constantTerm());
  for (const Index::Term &left : a.terms()) {
    result += Index({mulSaturating(left.coefficient, b.constantTerm()), left.factors});
    for (const Index::Term &right : b.terms()) {
      Index::Term term{mulSaturating(left.coefficient, right.coefficient), left.factors};
      term.factors.append(right.factors);
      result += Index(std::move(term));
    }
  }
  for (const Index::Term &right : b.terms())
    result += Index({mulSaturating(right.coefficient, a.constantTerm()), right.factors});
  return result;
}

Index tfaot::apply(Kind kind, const Index &a, const Index &b) {
  switch (kind) {
  case Kind::Div:
    return a / b;
  case Kind::Mod:
    return a % b;
  case Kind::Min:
    return min(a, b);
  case Kind::Max:
    return max(a, b);
  case Kind::Broadcast:
    return broadcast(a, b);
  case Kind::Leaf:
    break;
  }
  llvm_unreachable("a leaf has no operands");
}

std::optional<SmallVector<int64_t>> tfaot::constantsOf(Indices indices) {
  SmallVector<int64_t> numbers;
  for (const Index &index : indices) {
    std::optional<int64_t> number = index.constant();
    if (!number)
      return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

bool tfaot::areSame(Indices a, Indices b) { return std::ranges::equal(a, b, &Index::is); }

Index tfaot::product(Indices shape) {
  Index result = 1;
  for (const Index &size : shape)
    result = result * size;
  return result;
}

Index tfaot::linearize(Indices indices, Indices shape) {
  Index position;
  for (auto [index, size] : llvm::zip_equal(indices, shape))
    position = position * size + index;
  return position.recombine();
}

Shape tfaot::delinearize(Index position, Indices shape) {
  Shape indices(shape.size());
  for (size_t axis = shape.size(); axis-- > 1;) {
    indices[axis] = position % shape[axis];
    position = position / shape[axis];
  }
  if (!shape.empty() && !shape[0].is(1))
    indices[0] = position;
  return indices;
}
