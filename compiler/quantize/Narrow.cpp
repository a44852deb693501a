#include "compiler/quantize/Narrow.h"

#include "compiler/algorithms/ScalarMath.h"
#include "dialects/expr/Nests.h"
#include "dialects/expr/Replay.h"
#include "dialects/expr/Views.h"

using namespace mlir;
using namespace tfaot;

/// Keeps the reciprocal of a scale finite.
constexpr double kMinScale = 0x1p-100;

static Expr asFloat32(const Expr &x) { return convert(x, DType::Float32); }

/// Rounds to the nearest byte. NaN becomes 0.
static Expr roundToByte(const Expr &halfAbove) {
  Expr inRange = orderedMin(asFloat32(UINT8_MAX), orderedMax(asFloat32(0), halfAbove));
  return convert(inRange, DType::Int32);
}

ByteGrid::ByteGrid(const Expr &low, const Expr &high)
    : scale(max((max(high, 0) - min(low, 0)) / UINT8_MAX, kMinScale)),
      zeroPoint(roundToByte(0.5 - min(low, 0) / scale)) {}

Tensor ByteGrid::quantize(const Tensor &real) const {
  Expr inverse = 1 / scale;
  Expr offset = asFloat32(zeroPoint) + 0.5;
  return mapUnary(real, [&](const Expr &x) {
    return convert(roundToByte(mulAdd(x, inverse, offset)), DType::UInt8);
  });
}

Expr ByteGrid::centered(const Expr &q) const { return convert(q, DType::Int32) - zeroPoint; }

Tensor ByteGrid::dequantize(const Tensor &bytes) const {
  return mapUnary(bytes, [&](const Expr &q) { return asFloat32(centered(q)) * scale; });
}

namespace {

/// Halves, or symmetric bytes with a scale for each channel.
struct NarrowWeights {
  NarrowWeights(const Layer &layer, QuantizeMode mode);

  Expr scaled(const Expr &x, Indices channel) const {
    return scales.exists() ? x * scales(channel) : x;
  }

  Tensor stored, scales;
};

} // namespace

NarrowWeights::NarrowWeights(const Layer &layer, QuantizeMode mode) {
  Tensor weights = layer.weights();
  if (mode == QuantizeMode::Float16) {
    stored = mapUnary(weights, [](const Expr &w) { return convert(w, DType::Float16); });
    return;
  }
  size_t axes = layer.channelAxes();
  Tensor peaks = reduce(
      prim::Combiner::Max, weights.shape().take_front(axes), weights.shape().drop_front(axes),
      [&](Indices channel, Indices term) { return abs(weights(joined(channel, term))); });
  scales = mapUnary(peaks, [](const Expr &peak) { return max(peak / INT8_MAX, kMinScale); });
  stored = map(weights.shape(), [&](Indices i) {
    return convert(apply<math::RoundEvenOp>(weights(i) / scales(i.take_front(axes))), DType::Int8);
  });
}

static Tensor narrowLookup(Layer layer, const NarrowWeights &table) {
  struct FromNarrowTable : Replay::Hooks {
    FromNarrowTable(Value original, const NarrowWeights &table)
        : original(original), table(table) {}

    Expr read(const Access &access) override {
      if (access.source != original)
        return Hooks::read(access);
      Expr real = asFloat32(table.stored.readIf(access.guard, access.indices, 0));
      if (table.scales.exists())
        real = real * table.scales.readIf(access.guard, access.indices.front(), 0);
      return select(access.guard, real, access.fill);
    }

    Value original;
    const NarrowWeights &table;
  } hooks(layer.lookup.getSource(), table);
  return map(indicesOf(layer.nest.getExtents()), [&](Indices i) {
    return Replay(layer.nest.getEpilogue(), i, {}, hooks).result().element;
  });
}

static Tensor narrowProduct(prim::ContractOp op, const NarrowWeights &weights,
                            const ByteTensor *input) {
  ContractionAxes axes(op);
  auto channelAt = [&](Indices i) {
    return joined(llvm::map_to_vector<4>(axes.batchAxes, [&](size_t axis) { return i[axis]; }),
                  i.back());
  };
  Tensor right = mapUnary(weights.stored, [&](const Expr &w) {
    return convert(w, input ? DType::Int32 : DType::Float32);
  });
  Tensor left;
  if (input)
    left = sameViews(prim::leftRead(op),
                     mapUnary(input->bytes, [&](const Expr &q) { return input->grid.centered(q); }),
                     0, Views::Whole);
  auto leftAt = [&](Replay replay) {
    if (!input)
      return replay.yielded(0);
    Access access = replay.access(prim::leftRead(op));
    return left.readIf(access.guard, access.indices, 0);
  };
  Tensor sums =
      contract(indicesOf(op.getExtents()), indicesOf(op.getReduction()), [&](Indices i, Indices k) {
        return std::pair{leftAt({op.getBody(), joined(i, k)}), right(joined(channelAt(i), k))};
      });
  NarrowWeights both = weights;
  if (input)
    both.scales =
        mapUnary(weights.scales, [&](const Expr &scale) { return scale * input->grid.scale; });
  return map(sums.shape(), [&](Indices i) {
    return Replay(op.getEpilogue(), i, both.scaled(asFloat32(sums(i)), channelAt(i)))
        .result()
        .element;
  });
}

Value tfaot::buildNarrowLayer(const Layer &layer, QuantizeMode mode, const ByteTensor *input) {
  NarrowWeights weights(layer, mode);
  if (layer.lookup)
    return narrowLookup(layer, weights).value();
  return narrowProduct(cast<prim::ContractOp>(*prim::Nest(layer.nest)), weights, input).value();
}
