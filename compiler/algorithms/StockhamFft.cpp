// Stockham's transform, which needs no reordering: each pass reads a butterfly's inputs at equal
// distances, and neighbouring butterflies read neighbouring elements. A butterfly is a whole short
// transform, written out, so two or three passes make the usual lengths.

#include "compiler/algorithms/StockhamFft.h"

#include "compiler/algorithms/Axes.h"

#include <numbers>
#include <numeric>

using namespace mlir;
using namespace tfaot;

/// A prime's butterfly has a number of terms that grows with its square.
constexpr int64_t kSmallPrimes[] = {2, 3, 5, 7, 11, 13};
/// The first pass makes runs of this length, which fill the widest vector in the later ones.
constexpr int64_t kFirstRadix = 16;
/// Beyond it, spilling registers costs more than another pass. Doubles take twice as many.
constexpr int64_t kMaxButterfly = 32;

using Points = SmallVector<Complex, 0>;

// Real signals and padding have zeros, which float arithmetic would not fold.

static bool isZero(const Expr &x) { return x.floatConstant() == 0.0; }

static Expr plus(const Expr &a, const Expr &b) {
  if (isZero(a))
    return b;
  return isZero(b) ? a : a + b;
}

/// a * b + c
static Expr timesPlus(const Expr &a, const Expr &b, const Expr &c) {
  if (isZero(a) || isZero(b))
    return c;
  if (std::optional<double> known = b.floatConstant(); known && std::abs(*known) == 1)
    return plus(c, *known > 0 ? a : -a);
  return isZero(c) ? a * b : mulAdd(a, b, c);
}

static Complex plus(const Complex &a, const Complex &b) {
  return {plus(a.real, b.real), plus(a.imaginary, b.imaginary)};
}

static Complex timesPlus(const Complex &a, const Expr &b, const Complex &c) {
  return {timesPlus(a.real, b, c.real), timesPlus(a.imaginary, b, c.imaginary)};
}

static Complex zeroLike(const Complex &z) { return {Expr(0).like(z.real), Expr(0).like(z.real)}; }

static Complex turned(const Complex &z, const Complex &root) {
  return timesPlus(z, root.real, timesPlus(timesI(z), root.imaginary, zeroLike(z)));
}

/// `rootOfUnity` as constants of the type of `model`, exact at each quarter turn.
static Complex knownRoot(int64_t step, int64_t count, const Expr &model) {
  int64_t fourths = 4 * (step % count);
  double angle =
      std::numbers::pi / 2 * static_cast<double>(fourths % count) / static_cast<double>(count);
  Complex root{Expr(std::cos(angle)).like(model), Expr(std::sin(angle)).like(model)};
  for (int64_t quarter = 0; quarter < fourths / count; ++quarter)
    root = timesI(root);
  return conjugate(root);
}

/// Opposite points have conjugate roots, and so do opposite results.
static Points ofOddPrime(const Points &x) {
  int64_t n = std::ssize(x);
  Points y(n, x[0]), sums, differences;
  for (int64_t j = 1; 2 * j < n; ++j) {
    sums.push_back(plus(x[j], x[n - j]));
    differences.push_back(plus(x[j], -x[n - j]));
    y[0] = plus(y[0], sums.back());
  }
  for (int64_t k = 1; 2 * k < n; ++k) {
    Complex even = x[0];
    Complex odd = zeroLike(even);
    for (int64_t j = 1; 2 * j < n; ++j) {
      Complex root = knownRoot(j * k, n, even.real);
      even = timesPlus(sums[j - 1], root.real, even);
      odd = timesPlus(differences[j - 1], root.imaginary, odd);
    }
    y[k] = plus(even, timesI(odd));
    y[n - k] = plus(even, -timesI(odd));
  }
  return y;
}

static Points butterfly(const Points &x) {
  int64_t n = std::ssize(x);
  if (n == 2)
    return {plus(x[0], x[1]), plus(x[0], -x[1])};
  // Splitting in four saves multiplications, since its roots are 1 and i.
  int64_t ways = n > 4 && n % 4 == 0
                     ? 4
                     : *llvm::find_if(kSmallPrimes, [&](int64_t prime) { return n % prime == 0; });
  if (ways == n)
    return ofOddPrime(x);
  int64_t rest = n / ways;
  SmallVector<Points> columns(rest);
  for (int64_t way = 0; way < ways; ++way) {
    Points part = butterfly(
        llvm::map_to_vector<0>(llvm::seq(rest), [&](int64_t j) { return x[(j * ways) + way]; }));
    for (auto [k, z] : llvm::enumerate(part))
      columns[k].push_back(turned(z, knownRoot(way * static_cast<int64_t>(k), n, z.real)));
  }
  Points y(n);
  for (auto [low, column] : llvm::enumerate(columns))
    for (auto [high, z] : llvm::enumerate(butterfly(column)))
      y[(high * rest) + low] = z;
  return y;
}

/// Takes `x` as [radix, rest, done], where `done` counts frequencies and the others time, and gives
/// [rest, kept, done], with `kept` of the new frequencies.
static Signal butterflyPass(const Signal &x, int64_t radix, int64_t done, int64_t kept) {
  int64_t rest = *x.length().constant() / radix / done;
  Indices batch = Indices(x.shape).drop_back();
  Shape shape = joined(batch, Index(rest * kept * done));
  ComplexTensor twiddles = mapComplex(
      {radix, rest}, [&](Indices i) { return rootOfUnity(i[0] * i[1], radix * rest, x.dtype); });
  // The last axis is the one that CPUs take a vector of.
  Shape points = done == 1 ? Shape{rest} : Shape{rest, done};
  auto body = [&](Indices i, ArrayRef<Buffer> out) {
    Indices outer = i.take_front(batch.size());
    Index time = rest == 1 ? 0 : i[batch.size()];
    Index frequency = done == 1 ? 0 : i.back();
    Points y = butterfly(llvm::map_to_vector<0>(llvm::seq(radix), [&](int64_t j) {
      return x.at(joined(outer, (j * rest + time) * done + frequency));
    }));
    for (int64_t k = 0; k < kept; ++k) {
      Complex z = k == 0 || rest == 1 ? y[k] : turned(y[k], twiddles({k, time}));
      Shape place = joined(outer, (time * kept + k) * done + frequency);
      out[0].store(place, z.real);
      out[1].store(place, z.imaginary);
    }
  };
  auto parts = serial(joined(batch, points),
                      {emptyTensor(shape, x.dtype), emptyTensor(shape, x.dtype)}, body);
  return {shape, x.dtype, ComplexTensor{parts[0], parts[1]}};
}

/// The fewest radices that make up `length`, and of those the most even.
static SmallVector<int64_t> radicesOf(int64_t length, DType dtype) {
  int64_t largest = kMaxButterfly / (dtype == DType::Float64 ? 2 : 1);
  SmallVector<int64_t> primes;
  for (int64_t prime : llvm::reverse(kSmallPrimes))
    for (; length % prime == 0; length /= prime)
      primes.push_back(prime);
  for (size_t count = primes.empty() ? 0 : 1;; ++count) {
    SmallVector<int64_t> radices(count, 1);
    for (int64_t prime : primes)
      *llvm::min_element(radices) *= prime;
    if (llvm::all_of(radices, [&](int64_t radix) { return radix <= largest; }))
      return radices;
  }
}

bool tfaot::hasOnlySmallFactors(int64_t length) {
  for (int64_t prime : kSmallPrimes)
    while (length % prime == 0)
      length /= prime;
  return length == 1;
}

Signal tfaot::stockham(const Signal &x, int64_t count) {
  int64_t length = *x.length().constant();
  int64_t first = std::gcd(length, kFirstRadix);
  SmallVector<int64_t> radices = radicesOf(length / first, x.dtype);
  if (first > 1)
    radices.insert(radices.begin(), first);
  Signal y = x;
  int64_t done = 1;
  for (int64_t radix : radices) {
    bool isLast = done * radix == length;
    y = butterflyPass(y, radix, done, isLast ? llvm::divideCeilSigned(count, done) : radix);
    done *= radix;
  }
  return y;
}

/// The signals are what the frequencies are after some first passes.
Signal tfaot::stockhamOfInterleaved(const Signal &x, int64_t signals) {
  Signal y = x;
  int64_t done = signals;
  for (int64_t radix : radicesOf(*x.length().constant() / signals, x.dtype)) {
    y = butterflyPass(y, radix, done, radix);
    done *= radix;
  }
  return y;
}
