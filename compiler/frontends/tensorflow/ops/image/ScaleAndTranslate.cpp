// Resizing with a filter that widens as the image shrinks, one axis after the other.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Checks.h"
#include "compiler/frontends/tensorflow/ops/common/Inputs.h"
#include "compiler/lowering/HostValues.h"
#include "compiler/lowering/OpTable.h"

#include <numbers>

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// Output `o` of `axis` is the sum of the pixels from `starts[o]` on, times row `o` of `weights`.
/// Past the edge it reads the edge.
static Tensor resampled(const Tensor &x, int64_t axis, const Tensor &starts,
                        const Tensor &weights) {
  Shape shape = replaced(x.shape(), axis, starts.dim(0));
  return reduce(Combiner::Add, shape, weights.dim(1), [&](Indices i, Indices tap) {
    Index source = max(min(Index::of(starts(i[axis])) + tap[0], x.dim(axis) - 1), 0);
    Expr weight = weights({i[axis], tap[0]});
    return select(weight == 0, 0, convert(x(replaced(i, axis, source)), DType::Float32) * weight);
  });
}

/// Applies `resize` to the height and then to the width, with the axis and its new size.
static Tensor resizeEachAxis(const Node &node,
                             function_ref<Tensor(const Tensor &, int64_t, const Index &)> resize) {
  Tensor images = typedInput(node, 0, Takes::Numbers, /*rank=*/4);
  for (auto [number, to] : llvm::enumerate(countedIndices(node, 1, 2))) {
    auto axis = static_cast<int64_t>(number) + 1;
    const Index &from = images.dim(axis);
    node.require((from > 0) & (to > 0) & (max(from, to) < INT32_MAX),
                 "cannot resize from size {0} to {1}", {from, to});
    requireAddressable(node, replaced(images.shape(), axis, to));
    images = resize(images, axis, asExtent(to));
  }
  return images;
}

/// Each pixel counts by how much of it the output pixel covers.
static Results resizeByArea(const Node &node) {
  return resizeEachAxis(node, [&](const Tensor &x, int64_t axis, const Index &to) {
    Index corner = node.boolAttr("align_corners") ? oneIfPositive(to - 1) : Index(0);
    Index from = x.dim(axis) - corner;
    Expr scale = convert(from, DType::Float32) / convert(to - corner, DType::Float32);
    auto edge = [&](const Index &output) { return convert(output, DType::Float32) * scale; };
    Tensor starts = map(to, [&](Indices i) { return convert(edge(i[0]), DType::Int32); });
    Index taps = asExtent(ceilDiv(from, asExtent(to - corner)) + 1);
    Tensor weights = map({to, taps}, [&](Indices i) {
      Expr left = convert(Index::of(starts(i[0])) + i[1], DType::Float32);
      // The difference of two edges is rounded, so an output within one pixel has its own case.
      Expr isWithin = (left < edge(i[0])) & (left + 1 > edge(i[0] + 1));
      return select(isWithin, 1,
                    max(min(left + 1, edge(i[0] + 1)) - max(left, edge(i[0])), 0) / scale);
    });
    return resampled(x, axis, starts, weights);
  });
}

template <int Radius>
static Expr lanczos(const Expr &x) {
  constexpr double kIndistinguishableFromZero = 1e-3;
  Expr angle = std::numbers::pi * x;
  Expr wave = Radius * apply<math::SinOp>(angle) * apply<math::SinOp>(angle / Radius);
  return select(x <= kIndistinguishableFromZero, 1, select(x > Radius, 0, wave / (angle * angle)));
}

static Expr gaussian(const Expr &x) { return select(x >= 1.5, 0, apply<math::ExpOp>(-2 * x * x)); }
static Expr boxcar(const Expr &x) { return ((x < 0.5).like(x) + (x <= 0.5).like(x)) / 2; }
static Expr triangle(const Expr &x) { return max(1 - x, 0); }

/// Mitchell and Netravali's family of cubics.
static Expr bcSpline(double b, double c, const Expr &x) {
  Expr near = ((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + (6 - 2 * b);
  Expr far = (((-b - 6 * c) * x + (6 * b + 30 * c)) * x - (12 * b + 48 * c)) * x + (8 * b + 24 * c);
  return select(x < 1, near, select(x < 2, far, 0)) / 6;
}

namespace {
struct SamplingKernel {
  StringRef name;
  double radius;
  Expr (*weightAt)(const Expr &distance);
};
} // namespace

/// The first is the default.
constexpr SamplingKernel kSamplingKernels[] = {
    {"lanczos3", 3, lanczos<3>},
    {"lanczos1", 1, lanczos<1>},
    {"lanczos5", 5, lanczos<5>},
    {"gaussian", 1.5, gaussian},
    {"box", 1, boxcar},
    {"triangle", 1, triangle},
    {"keyscubic", 2, [](const Expr &x) { return bcSpline(0, 0.5, x); }},
    {"mitchellcubic", 2, [](const Expr &x) { return bcSpline(1. / 3, 1. / 3, x); }}};

static const SamplingKernel &samplingKernelOf(const Node &node) {
  auto names = llvm::map_to_vector(kSamplingKernels, std::mem_fn(&SamplingKernel::name));
  return kSamplingKernels[llvm::find(names, node.choiceAttr("kernel_type", names)) - names.begin()];
}

/// A height and a width, on the host.
static Exprs floatPairInput(const Node &node, size_t number) {
  const Tensor &pair = typedInput(node, number, Takes::Floats, /*rank=*/1);
  node.unify(pair.dim(0), 2, "the length of input " + Twine(number) + " and 2");
  return hostElements(reshape(pair, Index(2)));
}

/// An output whose centre falls outside the image is 0.
static Results scaleAndTranslate(const Node &node) {
  constexpr double kMinTotalWeight = 1000 * std::numeric_limits<float>::min();
  const SamplingKernel &kernel = samplingKernelOf(node);
  Exprs scales = floatPairInput(node, 2);
  Exprs shifts = floatPairInput(node, 3);
  node.require((scales[0] > 0) & (scales[1] > 0), "its scales must be positive");

  return resizeEachAxis(node, [&](const Tensor &x, int64_t axis, const Index &to) {
    Expr step = convert(1 / scales[axis - 1], DType::Float32);
    Expr shift = -step * shifts[axis - 1].like(step);
    Expr spread = node.boolAttr("antialias") ? max(step, 1) : Expr(1).like(step);
    Expr size = convert(x.dim(axis), DType::Float32);
    Expr reach = min(kernel.radius * spread, size);
    Index taps = asExtent(min(Index::of(convert(2 * reach, DType::Int64)) + 2, x.dim(axis)));

    // `max` keeps the product from being fused with the sum, which could move a box's edge.
    auto centreOf = [&](const Index &output) {
      return max((convert(output, DType::Float32) + 0.5) * step, 0) + shift;
    };
    auto isInside = [&](const Expr &centre) { return (centre >= 0) & (centre <= size); };
    Tensor starts = map(to, [&](Indices i) {
      Expr first = max(apply<math::CeilOp>(centreOf(i[0]) - reach - 0.5), 0);
      return convert(select(isInside(centreOf(i[0])), first, 0), DType::Int32);
    });
    Tensor unscaled = map({to, taps}, [&](Indices i) {
      Expr source = convert(Index::of(starts(i[0])) + i[1], DType::Float32);
      Expr centre = centreOf(i[0]);
      Expr weight = kernel.weightAt(abs((source + 0.5 - centre) * (1 / spread)));
      return select(isInside(centre) & (source < size), weight, 0);
    });
    Tensor totals = reduce(Combiner::Add, to, taps,
                           [&](Indices i, Indices tap) { return unscaled(joined(i, tap)); });
    Tensor weights = map({to, taps}, [&](Indices i) {
      return select(abs(totals(i[0])) >= kMinTotalWeight, unscaled(i) / totals(i[0]), 0);
    });
    return resampled(x, axis, starts, weights);
  });
}

static const OpFamily scaleAndTranslateOps([](OpTable &ops) {
  ops.add("ResizeArea", resizeByArea).needsRank(0, 4);
  ops.add("ScaleAndTranslate", scaleAndTranslate).needsRank(0, 4).needsRank(2, 1).needsRank(3, 1);
});
