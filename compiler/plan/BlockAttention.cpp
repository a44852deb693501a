// Attention with an online softmax (Milakov and Gimelshein, 2018). A loop of the host takes the
// keys a block at a time, so memory is linear in their number, and an iteration's nests fuse into a
// group.
//
//   for each block of keys
//     scores = the first product, for these keys
//     maximum = the greatest score so far
//     kept = total * exp(the last maximum - maximum)
//     powers = exp(scores - maximum)
//     total = kept + the sum of the powers
//     mean = (mean * kept + powers x values) / total

#include "compiler/plan/Attention.h"
#include "compiler/plan/Fusion.h"
#include "compiler/plan/PartBuilder.h"
#include "compiler/plan/Passes.h"
#include "compiler/transforms/Panels.h"
#include "dialects/expr/Control.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// A block's keys and values leave room in the cache for the scores of some dozens of queries.
constexpr int64_t kBlockKeys = 256;
/// With fewer, all the scores of a tile of queries fit in the cache.
constexpr int64_t kMinKeys = 3 * kBlockKeys;
/// With fewer, the scores take less memory than the keys.
constexpr int64_t kMinQueries = 64;

namespace {

class OnlineSoftmax {
public:
  explicit OnlineSoftmax(const Attention &attention);
  Value build();

private:
  struct Running {
    Tensor maxima, totals, means;
  };

  Running addBlock(const Index &fresh, const Running &last);
  Tensor scoresOf(const Index &first, const Index &fresh);
  /// The row of scores behind an element of the result.
  Shape rowOf(Indices parallel);

  prim::ContractOp scores, result;
  Shape rows, shape;
  Index keys;
  int64_t blockKeys = kBlockKeys;
};

} // namespace

OnlineSoftmax::OnlineSoftmax(const Attention &attention)
    : scores(attention.scores), result(attention.result), rows(indicesOf(scores.getExtents())),
      shape(indicesOf(result.getExtents())), keys(rows.pop_back_val()) {
  // The last block overlaps the one before it, so the blocks are made about equal.
  if (std::optional<int64_t> even = ceilDiv(keys, ceilDiv(keys, kBlockKeys)).constant())
    blockKeys = llvm::divideCeilSigned(*even, prim::kPanelWidth) * prim::kPanelWidth;
}

Shape OnlineSoftmax::rowOf(Indices parallel) {
  prim::ReadOp read = prim::leftRead(result);
  Shape at = Replay(result.getBody(), joined(parallel, Index(0))).access(read).indices;
  Shape seenAs = shapeOf(read.getSource());
  if (seenAs.back().is(keys))
    return areSame(Indices(seenAs).drop_back(), rows)
               ? Shape(Indices(at).drop_back())
               : delinearize(linearize(Indices(at).drop_back(), Indices(seenAs).drop_back()), rows);
  return delinearize(linearize(at, seenAs) / keys, rows);
}

/// Each tile of queries would otherwise pack the block again.
static Tensor withPanels(prim::ContractOp op) {
  bool isStatic =
      constantsOf(joined(Index::of(op.getExtents().back()), indicesOf(op.getReduction())))
          .has_value();
  return Tensor(isStatic ? packRightOperand(op, op) : op);
}

/// Of a block from the key `first`, the keys before `fresh` were in the last block too.
static Expr isRepeated(const Index &key, const Index &first, const Index &fresh) {
  return first.is(fresh) ? boolean(false)
                         : convert(key, DType::Int32) < convert(fresh - first, DType::Int32);
}

Tensor OnlineSoftmax::scoresOf(const Index &first, const Index &fresh) {
  auto original = [&](Indices i) { return joined(i.drop_back(), first + i.back()); };
  auto block = beginNest<prim::ContractOp>(joined(rows, Index(blockKeys)),
                                           indicesOf(scores.getReduction()), {});
  buildBody(block, [&](Indices parallel, Indices reduced) {
    return Replay(scores.getBody(), joined(original(parallel), reduced)).terms();
  });
  buildEpilogue(block, [&](Indices parallel, const Expr &total) {
    Expr score = Replay(scores.getEpilogue(), original(parallel), total).result().element;
    return Placed{select(isRepeated(parallel.back(), first, fresh), lowest(score.type()), score)};
  });
  return withPanels(block);
}

OnlineSoftmax::Running OnlineSoftmax::addBlock(const Index &fresh, const Running &last) {
  Index first = (keys % blockKeys).is(0) ? fresh : opaqueExtent(min(fresh, keys - blockKeys));
  auto reduceRows = [&](Combiner combiner, const Tensor &x, const Tensor &start) {
    auto op = beginNest<prim::ReduceOp>(rows, Index(blockKeys), {});
    op.setCombiner(combiner);
    buildBody(op, [&](Indices i, Indices k) { return Exprs{x(joined(i, k))}; });
    buildEpilogue(op, [&](Indices i, const Expr &total) {
      return Placed{combine(combiner, start(i), total)};
    });
    return Tensor(op);
  };
  Tensor block = scoresOf(first, fresh);
  Tensor maxima = reduceRows(Combiner::Max, block, last.maxima);
  Tensor kept = map(rows, [&](Indices i) {
    Expr before = last.maxima(i);
    Expr share = apply<math::ExpOp>(before - maxima(i));
    return share * last.totals(i);
  });
  Tensor powers = map(block.shape(), [&](Indices i) {
    Expr score = block(i);
    return apply<math::ExpOp>(score - maxima(i.drop_back()));
  });
  Tensor totals = reduceRows(Combiner::Add, powers, kept);

  auto means = beginNest<prim::ContractOp>(shape, Index(blockKeys), {});
  buildBody(means, [&](Indices parallel, Indices k) {
    Expr power = powers(joined(rowOf(parallel), k));
    Expr value = Replay(result.getBody(), joined(parallel, first + k[0])).yielded(1);
    // Scaled down, a block's sum cannot overflow.
    return Exprs{power, select(isRepeated(k[0], first, fresh), 0, value * (1.0 / kBlockKeys))};
  });
  buildEpilogue(means, [&](Indices parallel, const Expr &sum) {
    Expr total = totals(rowOf(parallel));
    Expr scale = select(total == 0, 0, 1 / total);
    Expr weight = kept(rowOf(parallel)) * scale;
    return Placed{mulAdd(last.means(parallel), weight, sum * (scale * kBlockKeys))};
  });
  return {maxima, totals, withPanels(means)};
}

Value OnlineSoftmax::build() {
  DType dtype = Tensor(scores).dtype();
  // From -inf, a first block that is all masked would give NaN.
  auto type = cast<FloatType>(getElementTypeOrSelf(scores));
  double least = APFloat::getLargest(type.getFloatSemantics(), /*Negative=*/true).convertToDouble();
  auto pack = [](const Index &fresh, const Running &running) {
    return Exprs{fresh, running.maxima.value(), running.totals.value(), running.means.value()};
  };
  auto unpack = [&](Carried values) {
    return Running{Tensor(withShape(values[1].value(), rows)),
                   Tensor(withShape(values[2].value(), rows)),
                   Tensor(withShape(values[3].value(), shape))};
  };
  Running all = unpack(whileLoop(
      pack(0, {filled(rows, least, dtype), filled(rows, 0, dtype), filled(shape, 0, dtype)}),
      [&](Carried values) { return values[0] < Expr(keys); },
      [&](Carried values) {
        Index fresh = opaqueExtent(Index::opaque(values[0].value()));
        return pack(fresh + blockKeys, addBlock(fresh, unpack(values)));
      }));

  auto last = beginNest<prim::MapOp>(shape, {}, result.getDest());
  buildEpilogue(last, [&](Indices parallel, const Expr &) {
    Expr isAllMasked = all.totals(rowOf(parallel)) == 0;
    return Replay(result.getEpilogue(), parallel, select(isAllMasked, NAN, all.means(parallel)))
        .result();
  });
  return last;
}

static Value cloneWhole(const Attention &attention, ArrayRef<prim::Nest> nests) {
  IRMapping copies;
  std::function<void(Value)> cloneReshapes = [&](Value tensor) {
    for (Operation *user : llvm::to_vector(tensor.getUsers()))
      if (auto view = dyn_cast<prim::ReshapeOp>(user)) {
        builder().clone(*view, copies);
        cloneReshapes(view);
      }
  };
  for (prim::Nest nest : nests) {
    builder().clone(*nest, copies);
    cloneReshapes(nest->getResult(0));
  }
  return builder().clone(*prim::ContractOp(attention.result), copies)->getResult(0);
}

static void blockIfLong(const Attention &attention) {
  prim::ContractOp result = attention.result;
  BuildScope scope(result);
  ContractionAxes axes(attention.scores);
  Expr isLong = (axes.columns >= kMinKeys) & (product(axes.rowShape) >= kMinQueries);
  if (isLong.isFalse())
    return;
  SmallVector<prim::Nest> nests{prim::ContractOp(attention.scores)};
  nests.append(attention.softmax);
  auto online = [&] { return OnlineSoftmax(attention).build(); };
  if (isLong.isTrue())
    replaceNest(result, online());
  else
    replaceByBranch(result, isLong, online, [&] { return cloneWhole(attention, nests); });
  for (prim::Nest nest : llvm::reverse(nests))
    eraseIfUnused(nest->getResult(0));
}

static LogicalResult blockAttention(ModuleOp module) {
  SmallVector<prim::ContractOp> contractions;
  module.walk([&](prim::ContractOp op) { contractions.push_back(op); });
  for (prim::ContractOp op : contractions)
    if (std::optional<Attention> attention = Attention::endingAt(op))
      blockIfLong(*attention);
  return success();
}

std::unique_ptr<Pass> tfaot::createBlockAttention() {
  return modulePass<blockAttention>("block-attention",
                                    "Take an attention's keys a block at a time");
}
