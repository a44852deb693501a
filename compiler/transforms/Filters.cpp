#include "compiler/transforms/Filters.h"

#include "dialects/expr/Replay.h"
#include "dialects/expr/Widening.h"

using namespace mlir;
using namespace tfaot;

using FilterTest = function_ref<Expr(Indices filter, Indices part)>;

static Tensor magnitudesOf(Indices filters, Indices terms, FilterWeight weight) {
  return reduce(prim::Combiner::Add, filters, terms,
                [&](Indices filter, Indices term) { return abs(weight(filter, term)); });
}

/// Filter by filter first, so that it is vectorized as the weights lie.
static Tensor holdsAnywhere(Indices filters, Indices parts, FilterTest test) {
  Tensor each = reduce(prim::Combiner::Max, filters, parts, test);
  return reduce(prim::Combiner::Max, {}, filters,
                [&](Indices, Indices filter) { return each(filter); });
}

Tensor tfaot::hasExactFilter(Indices filters, Indices terms, FilterWeight weight) {
  Tensor totals = magnitudesOf(filters, terms, weight);
  Tensor rounds = reduce(prim::Combiner::Max, filters, terms, [&](Indices filter, Indices term) {
    Expr magnitude = abs(weight(filter, term));
    return (magnitude + totals(filter)) - totals(filter) != magnitude;
  });
  return reduce(prim::Combiner::Max, {}, filters,
                [&](Indices, Indices filter) { return !rounds(filter) & (totals(filter) > 0); });
}

/// Whether a filter that is not all zeros ignores one of `parts`.
static Tensor ignoresPart(Indices filters, const Index &parts, const Index &partSize,
                          FilterWeight weight) {
  Tensor magnitudes = magnitudesOf(joined(parts, filters), partSize, [&](Indices i, Indices term) {
    return weight(i.drop_front(), {i.front(), term.front()});
  });
  auto extreme = [&](prim::Combiner combiner) {
    return reduce(combiner, filters, parts,
                  [&](Indices filter, Indices part) { return magnitudes(joined(part, filter)); });
  };
  Tensor minimum = extreme(prim::Combiner::Min);
  Tensor maximum = extreme(prim::Combiner::Max);
  return reduce(prim::Combiner::Max, {}, filters, [&](Indices, Indices filter) {
    return (minimum(filter) == 0) & (maximum(filter) > 0);
  });
}

Tensor tfaot::suitsWinograd(prim::ContractOp op, const SlidingWindow &window) {
  const ContractionAxes &axes = window.contraction;
  Shape filters{product(axes.batchShape), axes.columns};
  Shape taps{window.axes[0].taps, window.axes[1].taps};
  Shape channels{product(window.planes), window.channels};
  Shape terms{product(taps), product(channels)};
  auto weight = [&](Indices filter, Indices term) {
    Shape tap = delinearize(term[0], taps);
    Shape channel = delinearize(term[1], channels);
    Shape indices = joined(axes.indicesAt(filter[0], 0, filter[1]),
                           window.reducedAt(channel[0], {tap[0], tap[1]}, channel[1]));
    return Replay(op.getBody(), indices).yielded(1);
  };

  Tensor isExact = hasExactFilter(filters, terms, weight);
  // What a masked filter ignores must leave no rounding noise.
  Tensor ignoresTap = ignoresPart(filters, terms[0], terms[1], weight);
  Tensor ignoresChannel = ignoresPart(filters, terms[1], terms[0], [&](Indices i, Indices term) {
    return weight(i, {term[1], term[0]});
  });
  // Weights of one sign are a blur, whose readers may rely on its sign, as in a square root.
  Tensor hasPositive =
      holdsAnywhere(filters, terms, [&](Indices i, Indices term) { return weight(i, term) > 0; });
  Tensor hasNegative =
      holdsAnywhere(filters, terms, [&](Indices i, Indices term) { return weight(i, term) < 0; });
  // Bytes that reach 127 were rounded from trained weights. Their sums were never meant to be
  // exact, and their zeros are chance.
  bool areBytes = Widening::of(prim::yieldOf(op.getBody()).getValues()[1]).narrow.isInteger(8);
  Tensor isQuantized =
      areBytes
          ? holdsAnywhere(filters, terms,
                          [&](Indices i, Indices term) { return abs(weight(i, term)) == INT8_MAX; })
          : Tensor();
  return map({}, [&](Indices) {
    Expr isDesigned =
        (isExact({}) | ignoresChannel({})) & (areBytes ? !isQuantized({}) : boolean(true));
    return hasPositive({}) & hasNegative({}) & !(isDesigned | ignoresTap({}));
  });
}
