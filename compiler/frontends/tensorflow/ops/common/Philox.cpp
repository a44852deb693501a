#include "compiler/frontends/tensorflow/ops/common/Philox.h"

#include "compiler/algorithms/ScalarMath.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/WriteVariable.h"
#include "compiler/lowering/Encoding.h"
#include "dialects/support/Calls.h"

#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace tfaot;

constexpr int kPhiloxRounds = 10;
constexpr std::array<uint32_t, 2> kPhiloxMultipliers = {0xD2511F53, 0xCD9E8D57};
constexpr std::array<uint32_t, 2> kPhiloxKeySteps = {0x9E3779B9, 0xBB67AE85};
/// TensorFlow's key for turning a stateless op's seed into a key and a counter.
constexpr uint64_t kScramblingKey = 0x02461E293EC8F720;

static Expr wide(const Expr &x) { return convert(x, DType::UInt64); }
static Expr lowWord(const Expr &x) { return convert(x, DType::UInt32); }
static Expr highWord(const Expr &x) { return lowWord(x >> 32); }

Expr tfaot::joinWords(const Expr &low, const Expr &high) { return wide(low) | (wide(high) << 32); }

static RandomBlock encipher(Carried state) {
  RandomBlock x{lowWord(state[0]), highWord(state[0]), lowWord(state[1]), highWord(state[1])};
  std::array key{lowWord(state[2]), highWord(state[2])};
  for (int round = 0; round < kPhiloxRounds; ++round) {
    Expr first = wide(x[0]) * kPhiloxMultipliers[0];
    Expr second = wide(x[2]) * kPhiloxMultipliers[1];
    x = {highWord(second) ^ x[1] ^ key[0], lowWord(second), highWord(first) ^ x[3] ^ key[1],
         lowWord(first)};
    key = {key[0] + kPhiloxKeySteps[0], key[1] + kPhiloxKeySteps[1]};
  }
  return x;
}

static Exprs advanced(const Tensor &state, const Expr &blocks) {
  Expr before = state(Index(0));
  Expr low = before + wide(blocks);
  return {low, state(Index(1)) + wide(low < before), state(Index(2))};
}

static Expr pickFrom(ArrayRef<Expr> choices, const Index &position) {
  Expr chosen = choices.front();
  for (size_t other = 1; other < choices.size(); ++other)
    chosen = select(position == other, choices[other], chosen);
  return chosen;
}

static Philox streamOf(function_ref<Exprs()> state) {
  return {map(Index(3), [&](Indices i) { return pickFrom(state(), i[0]); })};
}

RandomBlock Philox::block(const Expr &position) const {
  return encipher(advanced(state, position));
}

Exprs Philox::words(const Index &draw, int count) const {
  int draws = 4 / count;
  RandomBlock all = block(draw / draws);
  Exprs picked;
  for (int word = 0; word < count; ++word) {
    auto inDraw = [&](int number) { return all[number * count + word]; };
    picked.push_back(pickFrom(llvm::map_to_vector(llvm::seq(draws), inDraw), draw % draws));
  }
  return picked;
}

Philox Philox::skipped(const Expr &blocks) const {
  return streamOf([&] { return advanced(state, blocks); });
}

/// The key gains the session's seed only here, so that the state is without it.
static Philox withSessionSeed(const Philox &stream) {
  Tensor seed(findSeed(builder().getBlock()->getParent()->getParentOfType<func::FuncOp>()),
              DType::UInt64);
  return streamOf([&]() -> Exprs {
    return {stream.state(Index(0)), stream.state(Index(1)), stream.state(Index(2)) ^ seed({})};
  });
}

Philox tfaot::seededByAttributes(const Node &node, const Expr &blocks) {
  std::array<int64_t, 3> start = {0, node.intAttr("seed2"), node.intAttr("seed")};
  bool isUnseeded = start[1] == 0 && start[2] == 0;
  if (isUnseeded)
    start[2] = static_cast<int64_t>(llvm::xxh3_64bits(node.title()));
  auto elements = DenseElementsAttr::get(tensorType(Index(3), builder().getI64Type()),
                                         ArrayRef<int64_t>(start));
  Philox stream{node.recall(constantTensor(elements, DType::UInt64))};
  node.remember(stream.skipped(blocks).state);
  return isUnseeded ? withSessionSeed(stream) : stream;
}

Philox tfaot::scrambledSeed(const Node &node, size_t number) {
  const Tensor &seed = typedInput(node, number, Takes::Integers, /*rank=*/1);
  node.unify(seed.dim(0), 2, "the length of its seed and 2");
  return streamOf([&]() -> Exprs {
    RandomBlock mixed =
        encipher({wide(seed(Index(0))), wide(seed(Index(1))), wide(kScramblingKey)});
    return {wide(0), joinWords(mixed[2], mixed[3]), joinWords(mixed[0], mixed[1])};
  });
}

static void requirePhilox(const Node &node, size_t number) {
  Index algorithm = node.index(number);
  node.require((algorithm == kPhiloxAlgorithm) | (algorithm == kAnyAlgorithm),
               "its algorithm is {0}, and only Philox is supported", algorithm);
}

Philox tfaot::seededByKey(const Node &node, const Expr &) {
  const Tensor &key = typedInput(node, 1, Takes::Integers, /*rank=*/1);
  const Tensor &counter = typedInput(node, 2, Takes::Integers, /*rank=*/1);
  requirePhilox(node, 3);
  node.unify(key.dim(0), 1, "the length of its key and 1");
  node.require(counter.dim(0) >= 2, "its counter has {0} elements, and needs 2", counter.dim(0));
  return streamOf([&]() -> Exprs {
    return {wide(counter(Index(0))), wide(counter(Index(1))), wide(key(Index(0)))};
  });
}

Philox tfaot::seededByVariable(const Node &node, const Expr &blocks) {
  Tensor held = typedInput(node, 0, Takes::Integers, /*rank=*/1);
  requirePhilox(node, 1);
  node.unify(held.dim(0), 3, "the length of its state and 3");
  Philox stream{mapUnary(held, wide)};
  writeVariable(node, 0, mapUnary(stream.skipped(blocks).state, [&](const Expr &part) {
                  return convert(part, held.dtype());
                }));
  return stream;
}

Expr tfaot::unitFloat(ArrayRef<Expr> words, DType dtype) {
  auto type = cast<FloatType>(storageType(dtype, builder().getContext()));
  int64_t steps = int64_t{1} << (type.getFPMantissaWidth() - 1);
  Expr bits = dtype == DType::Float64 ? joinWords(words[1], words[0]) : words[0];
  Expr fraction((bits & (steps - 1)).value(), /*isUnsigned=*/false);
  return convert(fraction, computedType(dtype)) * (1 / static_cast<double>(steps));
}
