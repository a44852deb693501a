// Sizes and positions as polynomials. The algebra is what proves two dynamic dimensions equal,
// undoes a reshape, drops a bounds test and tells a contiguous access from a gather.

#pragma once

#include "dialects/expr/Expr.h"

#include <memory>

namespace tfaot {

struct Atom;

/// An integer polynomial in atoms: SSA values, and quotients, remainders and extremes that do not
/// simplify. It is plain data, and emits ops only when turned into an `Expr`. A value may be a
/// vector, which makes the index one too.
class Index {
public:
  using AtomRef = std::shared_ptr<const Atom>;
  struct Term {
    int64_t coefficient;
    llvm::SmallVector<AtomRef, 2> factors;
  };
  /// Says what an SSA value stands for, or nothing if it is just what it is.
  using Resolver = llvm::function_ref<std::optional<Index>(mlir::Value)>;

  Index() = default;
  Index(std::integral auto number) : offset(static_cast<int64_t>(number)) {}
  explicit Index(Term term);
  /// Recovers the polynomial of an `index` value from the ops that computed it.
  static Index of(mlir::Value value, Resolver resolve = nullptr);
  /// The same for any integer; a narrower one is taken not to have overflowed.
  static Index of(const Expr &integer);
  /// A value that is not looked into.
  static Index opaque(mlir::Value value);

  operator Expr() const;
  mlir::Value value() const { return Expr(*this).value(); }

  std::optional<int64_t> constant() const;
  bool is(const Index &other) const;
  /// Whether it is provably 0 or more, wherever the loop indices in it are within their bounds.
  bool isNonNegative() const;
  bool isVector() const;
  bool uses(mlir::Value leaf) const;
  bool anyLeaf(llvm::function_ref<bool(mlir::Value)> test) const;
  /// By how much it grows when `leaf` grows by 1, if that is always the same.
  std::optional<Index> strideOf(mlir::Value leaf) const;
  Index substitute(Resolver resolve) const;
  Index substitute(mlir::Value leaf, const Index &replacement) const;
  /// Joins quotients and remainders again, as in `x / 4 * 4 + x % 4`.
  Index recombine() const;
  /// How many atoms it has, at any depth.
  int64_t complexity() const;

  llvm::ArrayRef<Term> terms() const { return sum; }
  int64_t constantTerm() const { return offset; }

  Index &operator+=(const Index &other);

private:
  llvm::SmallVector<Term, 0> sum;
  int64_t offset = 0;
};

struct Atom {
  enum class Kind : uint8_t { Leaf, Div, Mod, Min, Max, Broadcast };
  Kind kind;
  mlir::Value leaf;
  Index lhs, rhs;
  /// Equal atoms have the same. Without it, telling deep ones apart takes exponential time.
  uint64_t hash = computeHash();

  /// What is known of its value. Each proof asks again, at every depth, so it is worked out once.
  struct Range {
    bool isNonNegative;
    std::optional<Index> atMost;
  };
  const Range &range() const;
  mutable std::optional<Range> knownRange;

  static Index make(Kind kind, Index lhs, Index rhs);
  bool is(const Atom &other) const;
  bool commutes() const { return kind != Kind::Div && kind != Kind::Mod; }
  uint64_t computeHash() const;
};

Index operator+(Index a, const Index &b);
Index operator-(const Index &a, const Index &b);
Index operator-(const Index &a);
Index operator*(const Index &a, const Index &b);
/// These round down, and `b` is a size: see `prim.index`.
Index operator/(const Index &a, const Index &b);
Index operator%(const Index &a, const Index &b);
Index ceilDiv(const Index &a, const Index &b);
Index min(const Index &a, const Index &b);
Index max(const Index &a, const Index &b);
/// The size that two compatible sizes broadcast to.
Index broadcast(const Index &a, const Index &b);
/// Applies one of the functions above.
Index apply(Atom::Kind kind, const Index &a, const Index &b);

/// Run-time tests, which are constants where the algebra can decide them.
Expr operator==(const Index &a, const Index &b);
Expr operator!=(const Index &a, const Index &b);
Expr operator<(const Index &a, const Index &b);
Expr operator<=(const Index &a, const Index &b);
Expr operator>(const Index &a, const Index &b);
Expr operator>=(const Index &a, const Index &b);

using Shape = llvm::SmallVector<Index, 4>;
using Indices = llvm::ArrayRef<Index>;

Shape indicesOf(mlir::ValueRange values);
llvm::SmallVector<mlir::Value> valuesOf(Indices indices);
/// The dimensions, if all are constant.
std::optional<llvm::SmallVector<int64_t>> constantsOf(Indices indices);
bool areSame(Indices a, Indices b);
Index product(Indices shape);
/// Between indices and their row-major position.
Index linearize(Indices indices, Indices shape);
Shape delinearize(Index position, Indices shape);
/// Whether each index lies within its dimension.
Expr inBounds(Indices indices, Indices shape);

/// `size` in a form fit for a dimension: provably not negative, and of bounded complexity.
Index asExtent(const Index &size);

} // namespace tfaot
