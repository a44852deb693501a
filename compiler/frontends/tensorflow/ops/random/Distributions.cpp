// Tensors of random numbers. Each distribution takes from its stream what TensorFlow's does.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/algorithms/Coordinates.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/frontends/tensorflow/ops/common/Philox.h"
#include "compiler/lowering/Encoding.h"
#include "compiler/lowering/OpTable.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;

/// A truncated normal keeps the values nearer to 0 than this.
constexpr double kTruncatedAt = 2;

static int wordsPerDraw(DType dtype) {
  return storageType(dtype, builder().getContext()).getIntOrFloatBitWidth() == 64 ? 2 : 1;
}

static DType drawnFloatType(const Node &node) {
  DType dtype = node.declaredType("dtype");
  if (!isFloat(dtype))
    node.refuse(llvm::formatv("has dtype={0}, which must be a floating-point type", dtype));
  return dtype;
}

/// The first `count` values of a stream, where `draw` makes `valuesPerDraw` of them at a time.
static Tensor drawAll(const Philox &stream, const Index &count, DType dtype, size_t valuesPerDraw,
                      function_ref<Exprs(ArrayRef<Expr> words)> draw) {
  int64_t perBlock = 4 / wordsPerDraw(dtype);
  size_t words = valuesPerDraw * wordsPerDraw(dtype);
  Tensor blocks =
      computeTuples(ceilDiv(count, perBlock), perBlock, dtype, [&](const Index &number) {
        RandomBlock block = stream.block(number);
        Exprs values;
        for (size_t word = 0; word < block.size(); word += words)
          values.append(draw(ArrayRef(block).slice(word, words)));
        return values;
      });
  return sliced(flattened(blocks), 0, 0, count);
}

static Tensor uniformFloats(const Node &node, const Philox &stream, const Index &count) {
  DType dtype = drawnFloatType(node);
  return drawAll(stream, count, computedType(dtype), 1,
                 [&](ArrayRef<Expr> words) { return Exprs{unitFloat(words, dtype)}; });
}

static Tensor uniformBits(const Philox &stream, const Index &count, DType dtype) {
  return drawAll(stream, count, dtype, 1, [](ArrayRef<Expr> words) {
    return Exprs{words.size() == 1 ? words[0] : joinWords(words[0], words[1])};
  });
}

static Tensor fullIntegers(const Node &node, const Philox &stream, const Index &count) {
  return uniformBits(stream, count, integerTypeAttr(node, "dtype"));
}

/// The bounds are the node's last two inputs.
static Tensor boundedIntegers(const Node &node, const Philox &stream, const Index &count) {
  const Tensor &minimum = typedInput(node, node.inputCount() - 2, Takes::Integers, /*rank=*/0);
  const Tensor &end = node.input(node.inputCount() - 1, /*rank=*/0);
  node.requireSameType(minimum, end);
  Tensor all =
      uniformBits(stream, count, wordsPerDraw(end.dtype()) == 2 ? DType::UInt64 : DType::UInt32);
  return map(count, [&](Indices i) {
    Expr from = minimum({});
    Expr to = end({});
    node.require((from < to) | (count == 0), "its minval must be less than its maxval");
    Expr bits = all(i);
    return from + (bits % max((to - from).like(bits), 1)).like(from);
  });
}

/// The Box-Muller transform: two normal values from the words of two uniform ones.
static Exprs boxMuller(ArrayRef<Expr> words) {
  size_t each = words.size() / 2;
  DType dtype = each == 2 ? DType::Float64 : DType::Float32;
  Expr share = max(unitFloat(words.take_front(each), dtype), 1e-7);
  Expr radius = apply<math::SqrtOp>(-2 * apply<math::LogOp>(share));
  Expr angle = 2 * std::numbers::pi * unitFloat(words.take_back(each), dtype);
  return {radius * apply<math::SinOp>(angle), radius * apply<math::CosOp>(angle)};
}

static Tensor normalFloats(const Node &node, const Philox &stream, const Index &count) {
  return drawAll(stream, count, computedType(drawnFloatType(node)), 2, boxMuller);
}

/// Each group of results, as many as a block gives, has its own stretch of the stream to reject
/// values from.
static Tensor truncatedNormalFloats(const Node &node, const Philox &stream, const Index &count) {
  DType dtype = computedType(drawnFloatType(node));
  size_t pairWords = size_t{2} * wordsPerDraw(dtype);
  int groupSize = 4 / wordsPerDraw(dtype);
  auto fillGroup = [&](Indices group, ArrayRef<Buffer> result) {
    Index first = group[0] * groupSize;
    Expr end = min(first + groupSize, count);
    auto tryBlock = [&](Carried state) {
      Expr next = state[0];
      RandomBlock block = stream.block(state[1]);
      for (size_t word = 0; word < block.size(); word += pairWords)
        for (const Expr &value : boxMuller(ArrayRef(block).slice(word, pairWords))) {
          Expr isKept = (abs(value) < kTruncatedAt) & (next < end);
          ifThen(isKept, [&] { result[0].store(Index::of(next), value); });
          next = select(isKept, next + 1, next);
        }
      return Exprs{next, state[1] + 1};
    };
    Expr position = convert(first, DType::UInt64) * (Philox::kBlocksPerResult / 4);
    whileLoop({first, position}, [&](Carried state) { return state[0] < end; }, tryBlock);
  };
  return serial(ceilDiv(count, groupSize), emptyTensor(count, dtype), fillGroup).front();
}

using Distribution = Tensor (*)(const Node &, const Philox &, const Index &count);

static void addRandom(OpTable &ops, const Twine &kind, Distribution distribution, Seeding seeding,
                      size_t shapeInput = 0) {
  auto lower = [=](const Node &node) -> Results {
    Shape shape = sizesInput(node, shapeInput);
    requireAddressable(node, shape);
    Index count = product(shape);
    Index blocks =
        node.boolAttr(kSkipsNoBlocksAttr) ? ceilDiv(count, 4) : count * Philox::kBlocksPerResult;
    Philox stream = seeding(node, convert(blocks, DType::UInt64));
    return reshape(distribution(node, stream, count), shape);
  };
  ops.add(kind.str(), lower);
}

static void addStateless(OpTable &ops, StringRef name, Distribution distribution) {
  addRandom(ops, "Stateless" + name, distribution,
            [](const Node &node, const Expr &) { return scrambledSeed(node, 1); });
  addRandom(ops, "Stateless" + name + "V2", distribution, seededByKey);
}

static const OpFamily distributionOps([](OpTable &ops) {
  addRandom(ops, "RandomUniform", uniformFloats, seededByAttributes);
  addRandom(ops, "RandomUniformInt", boundedIntegers, seededByAttributes);
  addRandom(ops, "RandomStandardNormal", normalFloats, seededByAttributes);
  addRandom(ops, "TruncatedNormal", truncatedNormalFloats, seededByAttributes);
  addRandom(ops, "StatefulUniform", uniformFloats, seededByVariable, 2);
  addRandom(ops, "StatefulUniformInt", boundedIntegers, seededByVariable, 2);
  addRandom(ops, "StatefulUniformFullInt", fullIntegers, seededByVariable, 2);
  addRandom(ops, "StatefulStandardNormalV2", normalFloats, seededByVariable, 2);
  addRandom(ops, "StatefulTruncatedNormal", truncatedNormalFloats, seededByVariable, 2);
  addStateless(ops, "RandomUniform", uniformFloats);
  addStateless(ops, "RandomUniformInt", boundedIntegers);
  addStateless(ops, "RandomUniformFullInt", fullIntegers);
  addStateless(ops, "RandomNormal", normalFloats);
  addStateless(ops, "TruncatedNormal", truncatedNormalFloats);
});
