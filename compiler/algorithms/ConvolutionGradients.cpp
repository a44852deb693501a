// The gradients of a `Convolution`.

#include "compiler/algorithms/Axes.h"
#include "compiler/algorithms/Convolution.h"
#include "compiler/algorithms/Window.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

namespace {

/// One axis of a transposed convolution. Outputs that are a stride apart meet the same taps, so
/// each such phase is a small convolution by itself, and no zeros are inserted between the inputs.
/// An output is `block * stride + phase`.
struct PhasedAxis : Window::Axis {
  /// How many inputs apart a phase's taps are.
  Index step() const { return stride.is(1) ? dilation : Index(1); }
  Index tapsPerPhase() const { return ceilDiv(span(), stride * step()); }
  /// Where in the window a phase has that tap. It may be in a gap, or past the end.
  Index offsetOf(const Index &phase, const Index &tap) const {
    return (padding.before + phase) % stride + tap * stride * step();
  }
  Index blocks() const { return ceilDiv(inputSize, stride); }
  Index sourceOf(const Index &block, const Index &phase, const Index &tap) const {
    return (padding.before + phase) / stride + block - tap * step();
  }
  bool phasesShareInputs() const { return (padding.before % stride).is(0); }
};

struct PhasedWindow {
  explicit PhasedWindow(const Window &window) {
    for (const Window::Axis &whole : window.axes) {
      const PhasedAxis &axis = axes.emplace_back(whole);
      phases.push_back(axis.stride);
      taps.push_back(axis.tapsPerPhase());
      blocksAndPhases.append({axis.blocks(), axis.stride});
      covered.push_back(axis.blocks() * axis.stride);
    }
  }

  SmallVector<PhasedAxis, 3> axes;
  Shape phases, taps, blocksAndPhases;
  /// The sizes of the result, rounded up to whole blocks.
  Shape covered;
};

} // namespace

/// The filter as [phases..., taps..., its output channels, its input channels].
static Tensor splitIntoPhases(const Tensor &filter, const PhasedWindow &window) {
  size_t count = window.axes.size();
  return map(joined(window.phases, window.taps, {filter.dim(-1), filter.dim(-2)}), [&](Indices i) {
    Shape tap;
    Expr isTap = boolean(true);
    for (auto [number, axis] : llvm::enumerate(window.axes)) {
      Index offset = axis.offsetOf(i[number], i[count + number]);
      isTap = isTap & (offset < axis.span()) & (offset % axis.dilation == 0);
      tap.push_back(offset / axis.dilation);
    }
    return filter.readIf(isTap, joined(tap, i.back(), i[2 * count]), 0);
  });
}

/// A strided 1x1 convolution reads only the first phase, so the gradient of the others is 0.
static Tensor pointwiseInputGradient(const Convolution &conv, const Tensor &filter,
                                     const Tensor &dy) {
  Tensor sums = contract(
      replaced(dy.shape(), dy.rank() - 1, conv.input.back()), dy.dim(-1),
      [&](Indices i, Indices k) {
        Expr share = dy(joined(i.drop_back(), k));
        return std::pair{share, filter(joined(Shape(conv.window.axes.size()), i.back(), k[0]))};
      });
  return map(conv.input, [&](Indices i) {
    Shape source(i);
    Expr isRead = boolean(true);
    for (auto [axis, index] : llvm::zip_first(conv.window.axes, llvm::drop_begin(source))) {
      isRead = isRead & (index % axis.stride == 0);
      index = index / axis.stride;
    }
    return sums.readIf(isRead & inBounds(source, sums.shape()), source, 0);
  });
}

/// The sums come out in the order of the result's elements, so what follows can be fused.
static Tensor denseInputGradient(const Convolution &conv, const Tensor &filter, const Tensor &dy) {
  auto isUnpadded = [](const Window::Axis &axis) { return axis.padding.before.is(0); };
  auto hasStride = [](const Window::Axis &axis) { return !axis.stride.is(1); };
  if (conv.groups == 1 && product(conv.window.taps()).is(1) &&
      llvm::all_of(conv.window.axes, isUnpadded) && llvm::any_of(conv.window.axes, hasStride))
    return pointwiseInputGradient(conv, filter, dy);
  PhasedWindow window(conv.window);
  Tensor weights = splitIntoPhases(filter, window);
  Shape shape = joined(dy.dim(0), window.blocksAndPhases, conv.grouped(filter.dim(-2)));
  // The last axis's phases lie side by side, so they can be further columns of one product.
  bool widens = conv.groups == 1 && window.axes.back().phasesShareInputs() &&
                filter.dim(-2).constant() && (filter.dim(-2) % prim::kPanelWidth).is(0);
  Shape domain =
      widens ? joined(Indices(shape).drop_back(2), product(Indices(shape).take_back(2))) : shape;
  Tensor sums = contract(domain, joined(window.taps, conv.width()), [&](Indices at, Indices k) {
    Shape i = widens ? joined(at.drop_back(), delinearize(at.back(), Indices(shape).take_back(2)))
                     : Shape(at);
    Shape source;
    Shape phase;
    for (auto [number, axis] : llvm::enumerate(window.axes)) {
      phase.push_back(i[(2 * number) + 2]);
      source.push_back(axis.sourceOf(i[(2 * number) + 1],
                                     axis.phasesShareInputs() ? 0 : phase.back(), k[number]));
    }
    Index channel = conv.groupAt(i) * conv.width() + k.back();
    Expr inside = inBounds(source, spatialOf(dy.shape()));
    return std::pair{dy.readIf(inside, joined(i[0], source, channel), 0),
                     weights(joined(phase, k.drop_back(), {channel, i.back()}))};
  });
  sums = reshape(sums, joined(dy.dim(0), window.covered, conv.input.back()));
  return map(conv.input, [&](Indices i) { return sums(i); });
}

static Tensor denseFilterGradient(const Convolution &conv, const Tensor &x, const Tensor &dy) {
  Indices rows = Indices(conv.filter).drop_back();
  Shape shape = joined(rows, conv.grouped(conv.width()));
  Tensor sums = contract(shape, Indices(conv.output).drop_back(), [&](Indices i, Indices k) {
    Indices tap = i.take_front(rows.size() - 1);
    Index channel = conv.groupAt(i) * rows.back() + i[tap.size()];
    return std::pair{conv.window.read(x, k[0], k.drop_front(), tap, channel, 0),
                     dy(joined(k, conv.groupAt(i) * conv.width() + i.back()))};
  });
  return reshape(sums, conv.filter);
}

static Tensor depthwiseInputGradient(const Convolution &conv, const Tensor &filter,
                                     const Tensor &dy) {
  const Index &multiplier = filter.dim(-1);
  Shape terms = joined(conv.window.maxCovers(), multiplier);
  return reduce(Combiner::Add, conv.input, terms, [&](Indices i, Indices k) {
    Window::Cover cover = conv.window.cover(spatialOf(i), k.drop_back());
    Shape output = joined(i[0], cover.position, i.back() * multiplier + k.back());
    Expr weight = filter.readIf(cover.exists, joined(cover.tap, i.back(), k.back()), 0);
    return weight * dy.readIf(cover.exists, output, 0);
  });
}

static Tensor depthwiseFilterGradient(const Convolution &conv, const Tensor &x, const Tensor &dy) {
  Shape shape = joined(conv.window.taps(), conv.output.back());
  Indices pixels = Indices(conv.output).drop_back();
  Tensor sums = reduce(Combiner::Add, shape, pixels, [&](Indices i, Indices k) {
    Index channel = i.back() / conv.filter.back();
    Expr pixel = conv.window.read(x, k[0], k.drop_front(), i.drop_back(), channel, 0);
    return pixel * dy(joined(k, i.back()));
  });
  return reshape(sums, conv.filter);
}

Tensor Convolution::inputGradient(const Tensor &weights, const Tensor &dy) const {
  return (kind == Kind::Dense ? denseInputGradient : depthwiseInputGradient)(*this, weights, dy);
}

Tensor Convolution::filterGradient(const Tensor &x, const Tensor &dy) const {
  return (kind == Kind::Dense ? denseFilterGradient : depthwiseFilterGradient)(*this, x, dy);
}
