// Each expanded function, compiled and run, against the host's long double libm.

#include "targets/llvm/LoadedObject.h"
#include "test/math/Harness.h"

#include <bit>
#include <cmath>
#include <gmock/gmock.h>
#include <numbers>
#include <random>
#include <xmmintrin.h>

using namespace tfaot;
using namespace tfaot::test;
using testing::HasSubstr, testing::IsEmpty, testing::Not;

namespace {

using Exact = long double;

struct Function {
  const char *op;
  Exact (*unary)(Exact);
  /// The largest error allowed, in ulps. With 0, the result must be exact.
  double ulpsF32, ulpsF64;
  Exact (*binary)(Exact, Exact) = nullptr;
  const char *operands = "%x";

  MathKernel kernel(unsigned bits, int64_t lanes) const {
    return {op, binary ? "%x, %y" : operands, bits, lanes};
  }
};

const Function kFunctions[] = {
    {"math.exp", expl, 2, 2},
    {"math.expm1", expm1l, 3, 3},
    {"math.tanh", tanhl, 4, 4},
    {"math.log", logl, 2, 2},
    {"math.log1p", log1pl, 2, 2},
    {"math.powf", nullptr, 6, 45, powl},
    {"math.erf", erfl, 4, 8},
    {"math.erfc", erfcl, 5, 45},
    {"math.sin", sinl, 4, 4},
    {"math.cos", cosl, 4, 4},
    {"math.rsqrt", [](Exact x) { return 1 / sqrtl(x); }, 2, 2},
    {"math.roundeven", rintl, 0, 0},
    {"math.floor", floorl, 0, 0},
    {"math.ceil", ceill, 0, 0},
    {"math.trunc", truncl, 0, 0},
    {"arith.remf", nullptr, 0, 0, fmodl},
};

/// Points in each sweep.
constexpr int kSweep = 20'000;
/// Every vector length divides this.
constexpr size_t kMaxLanes = 16;

template <typename T>
using Limits = std::numeric_limits<T>;

/// Special values, the ends of each function's range, and their neighbours, with both signs.
template <typename T>
std::vector<T> edgeValues() {
  std::vector<T> values = {Limits<T>::quiet_NaN()};
  // The last two are the f32 and the f64 that come closest to a multiple of pi / 2.
  for (double magnitude : std::initializer_list<double>{0,
                                                        Limits<T>::min(),
                                                        Limits<T>::epsilon(),
                                                        0.5,
                                                        1,
                                                        1.5,
                                                        2,
                                                        2.5,
                                                        3,
                                                        4,
                                                        10,
                                                        0x1p12,
                                                        0x1p20,
                                                        0.5 / Limits<T>::epsilon(),
                                                        1 / Limits<T>::epsilon(),
                                                        2 / Limits<T>::epsilon(),
                                                        std::log(Limits<T>::max()),
                                                        std::log(Limits<T>::min()),
                                                        std::log(Limits<T>::denorm_min()),
                                                        Limits<T>::max(),
                                                        0x1.f37c8ap95,
                                                        0x1.6ac5b262ca1ffp849}) {
    auto edge = static_cast<T>(magnitude);
    for (T value : {std::nextafter(edge, T(0)), edge, std::nextafter(edge, Limits<T>::infinity())})
      values.insert(values.end(), {value, -value});
  }
  return values;
}

/// Arguments of one function, with the true results.
template <typename T>
struct Samples {
  explicit Samples(const Function &function) : function(function) {
    for (T x : edgeValues<T>())
      for (T y : function.binary ? edgeValues<T>() : std::vector<T>{0})
        add(x, y);
    for (int i = 0; i < kSweep; ++i)
      addOneOfEachSweep(i);
    while (xs.size() % kMaxLanes != 0)
      add(1, 1);
  }

  void add(T x, T y) {
    xs.push_back(x);
    ys.push_back(y);
    expected.push_back(function.binary ? function.binary(x, y) : function.unary(x));
  }

  /// Interleaved, so that the lanes of a vector take different paths.
  void addOneOfEachSweep(int i) {
    T logOfMax = std::log(Limits<T>::max());
    for (T radius : {T(1), T(5), T(30), T(1.2) * logOfMax, T(5000)})
      add(within(radius), i % 2 ? within(8) : std::round(within(8)));
    add(anyBits(), anyBits());
    add(std::exp(within(20)), within(4));
    add(static_cast<T>(i * std::numbers::pi_v<Exact> / 2), 1);
    // Powers of every size from a base near 1, where the logarithm's error counts most.
    T base = 1 + within(0.5);
    add(base, within(logOfMax) / std::log(base));
  }

  T within(T radius) {
    return static_cast<T>(std::uniform_real_distribution<Exact>(-radius, radius)(random));
  }
  T anyBits() {
    return std::bit_cast<T>(
        static_cast<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>(random()));
  }

  const Function &function;
  std::mt19937_64 random{1}; // NOLINT(bugprone-random-generator-seed): tests must repeat
  std::vector<T> xs, ys;
  std::vector<Exact> expected;
};

/// Infinite if the sign is wrong, or if a NaN or an infinity is not matched.
template <typename T>
double errorInUlps(T found, Exact expected) {
  auto rounded = static_cast<T>(expected);
  if (std::isnan(found) && std::isnan(rounded))
    return 0;
  if (std::signbit(found) != std::signbit(rounded))
    return INFINITY;
  if (!std::isfinite(found) || !std::isfinite(rounded))
    return found == rounded ? 0 : INFINITY;
  int exponent = std::ilogb(std::max(std::abs(rounded), Limits<T>::min()));
  return static_cast<double>(
      std::ldexp(std::abs(found - expected), Limits<T>::digits - 1 - exponent));
}

template <typename T>
bool isDenormal(T x) {
  return std::fpclassify(x) == FP_SUBNORMAL;
}

template <typename T>
std::vector<T> run(LoadedObject &object, int64_t lanes, const Samples<T> &samples, bool flush) {
  constexpr unsigned kFlushResultsAndOperands = 0x8040;
  auto kernel = object.function<void (*)(const T *, const T *, T *)>("kernel");
  std::vector<T> results(samples.xs.size());
  unsigned mode = _mm_getcsr();
  _mm_setcsr(flush ? mode | kFlushResultsAndOperands : mode);
  for (size_t i = 0; i < results.size(); i += lanes)
    kernel(&samples.xs[i], &samples.ys[i], &results[i]);
  _mm_setcsr(mode);
  return results;
}

/// Returns the worst error.
template <typename T>
double expectClose(const Samples<T> &samples, const std::vector<T> &results, bool flush) {
  double worst = 0;
  size_t at = 0;
  for (auto [i, found] : llvm::enumerate(results)) {
    bool underflows = found == 0 && std::abs(samples.expected[i]) <= Limits<T>::min();
    bool isFlushed =
        isDenormal(samples.xs[i]) || (samples.function.binary && isDenormal(samples.ys[i]));
    if (flush && (underflows || isFlushed))
      continue;
    if (double error = errorInUlps(found, samples.expected[i]); error > worst)
      std::tie(worst, at) = std::pair(error, i);
  }
  EXPECT_LE(worst, sizeof(T) == 4 ? samples.function.ulpsF32 : samples.function.ulpsF64)
      << "at x = " << testing::PrintToString(samples.xs[at])
      << ", y = " << testing::PrintToString(samples.ys[at]) << ": found " << results[at]
      << ", expected " << samples.expected[at] << (flush ? ", flushing denormals" : "");
  return worst;
}

template <typename T>
void expectLikeLibm(const Function &function) {
  Samples<T> samples(function);
  double worst = 0;
  for (const CpuTarget *target : {&baselineCpu(), &nativeCpu()}) {
    for (int64_t lanes : {int64_t{1}, target->vectorBytes / int64_t{sizeof(T)}}) {
      SCOPED_TRACE(target->name.str() + ", lanes: " + std::to_string(lanes));
      std::string file = compile(function.kernel(8 * sizeof(T), lanes), *target);
      ASSERT_THAT(undefinedSymbols(file), IsEmpty());
      LoadedObject object(file);
      for (bool flush : {false, true})
        worst = std::max(worst, expectClose(samples, run(object, lanes, samples, flush), flush));
    }
  }
  testing::Test::RecordProperty("ulps", std::to_string(worst));
}

class ExpandMath : public testing::TestWithParam<Function> {};

TEST_P(ExpandMath, MatchesLibmInF32) { expectLikeLibm<float>(GetParam()); }
TEST_P(ExpandMath, MatchesLibmInF64) { expectLikeLibm<double>(GetParam()); }

TEST_P(ExpandMath, CallsNothingOnAny64BitCpu) {
  // A 32-bit processor calls the runtime's own helpers for 64-bit integers.
  auto isWide = [](const CpuTarget &target) { return target.architecture->addressBits == 64; };
  for (const CpuTarget &target : llvm::make_filter_range(cpuTargets(), isWide))
    for (unsigned bits : {32, 64})
      EXPECT_THAT(
          undefinedSymbols(compile(GetParam().kernel(bits, 8 * target.vectorBytes / bits), target)),
          IsEmpty())
          << target.name.str() << ", f" << bits;
}

TEST_P(ExpandMath, CallsNothingOnGpusAndKeepsToItsPrecision) {
  for (unsigned bits : {32, 64}) {
    MathKernel kernel = GetParam().kernel(bits, 1);
    std::string amd = compileForGpu(kernel, "amdgcn-amd-amdhsa", "gfx803");
    std::string nvidia = compileForGpu(kernel, "nvptx64-nvidia-cuda", "sm_86");
    EXPECT_THAT(amd, Not(HasSubstr("s_swappc")));
    EXPECT_THAT(nvidia, Not(HasSubstr("call")));
    EXPECT_EQ(llvm::StringRef(nvidia).contains(".f64"), bits == 64);
  }
}

INSTANTIATE_TEST_SUITE_P(, ExpandMath, testing::ValuesIn(kFunctions), [](const auto &info) {
  return llvm::StringRef(info.param.op).split('.').second.str();
});

TEST(ConstantPowers, AreAsAccurateAsProducts) {
  for (const Function &function :
       {Function{"math.powf", [](Exact x) { return x * x; }, 0.5, 0.5, nullptr, "%x, %two"},
        Function{"math.powf", [](Exact x) { return x * x * x; }, 1.5, 1.5, nullptr, "%x, %three"}})
    expectLikeLibm<float>(function);
}

/// Values that models rely on being hit exactly, as when a gate is fully open.
TEST(ExactValues, AreHit) {
  struct Case {
    const char *op;
    float x, expected;
  };
  const Case cases[] = {
      {"math.tanh", 9.1F, 1},        {"math.tanh", -1e30F, -1}, {"math.erf", 4, 1},
      {"math.erf", -1e30F, -1},      {"math.erfc", 0, 1},       {"math.erfc", -4, 2},
      {"math.erfc", INFINITY, 0},    {"math.exp", 0, 1},        {"math.exp", -INFINITY, 0},
      {"math.expm1", -INFINITY, -1}, {"math.log", 1, 0},        {"math.cos", 0, 1}};
  for (const CpuTarget *target : {&baselineCpu(), &nativeCpu()}) {
    for (const auto &[op, x, expected] : cases) {
      LoadedObject object(compile({op, "%x", 32, 1}, *target));
      float found = NAN;
      object.function<void (*)(const float *, const float *, float *)>("kernel")(&x, &x, &found);
      EXPECT_EQ(found, expected) << op << " of " << x << " on " << target->name.str();
    }
  }
}

} // namespace
