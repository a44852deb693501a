// Makes a quantized sum of products read its bytes as they are stored:
//
//   sum (a - za) * (b - zb)  =  sum a * b  -  zb * sum a  -  za * sum (b - zb)
//
// For weights, the last term is a constant for each channel, and joins the bias. Most have zb = 0.

#include "compiler/transforms/CenteredBytes.h"
#include "compiler/transforms/ChannelSteps.h"
#include "compiler/transforms/Passes.h"
#include "dialects/expr/Nests.h"
#include "dialects/support/SimplePass.h"

using namespace mlir;
using namespace tfaot;
using prim::Combiner;

/// So many products of two bytes add up exactly in float32.
constexpr int64_t kMaxExactTerms = (1 << 24) / (UINT8_MAX * UINT8_MAX);

namespace {

/// One side of the products, as signed or as unsigned bytes.
class ByteOperand {
public:
  ByteOperand(prim::Nest nest, const CenteredBytes &centered, bool isUnsigned)
      : body(nest.getBody()), centered(centered), stored(centered.storedTensor()),
        isUnsigned(isUnsigned) {}

  int64_t zeroPoint() const {
    return centered.zeroPoint + (128 * (int64_t{isUnsigned} - int64_t{centered.isUnsigned}));
  }

  /// An int32, with its zero point.
  Expr operator()(Indices parallel, Indices reduced) const {
    Replay replay(body, joined(parallel, reduced));
    Expr byte = centered.storedAt(stored, replay);
    if (isUnsigned != centered.isUnsigned)
      byte = byte ^ 0x80;
    return convert(Expr(byte.value(), isUnsigned), DType::Int32);
  }

private:
  Region &body;
  CenteredBytes centered;
  Tensor stored;
  bool isUnsigned;
};

struct QuantizedProduct {
  prim::Nest nest;
  /// The parallel axes on which the right operand depends.
  SmallVector<size_t> rightAxes;
  std::optional<Link> bias;
};

} // namespace

/// The factors of a contraction or of a depthwise convolution. Empty for another nest.
static ValueRange factorsOf(prim::Nest nest) {
  if (isa<prim::MapOp>(*nest) || !nest.getBody().getOps<prim::CheckOp>().empty())
    return {};
  ValueRange yielded = prim::yieldOf(nest.getBody()).getValues();
  auto reduce = dyn_cast<prim::ReduceOp>(*nest);
  if (!reduce)
    return yielded;
  auto product = yielded[0].getDefiningOp<arith::MulIOp>();
  return product && reduce.getCombiner() == Combiner::Add ? product->getOperands() : ValueRange();
}

static std::optional<QuantizedProduct> matchProduct(prim::Nest nest,
                                                    const ConstantAnalysis &constants) {
  ValueRange factors = factorsOf(nest);
  if (factors.empty() || !llvm::all_of(factors, [](Value factor) {
        return CenteredBytes::behind(factor).has_value();
      }))
    return std::nullopt;
  Region &epilogue = nest.getEpilogue();
  int64_t terms = product(indicesOf(nest.getReduction())).constant().value_or(0);
  if (terms == 0 || (isa<prim::ReduceOp>(*nest) && terms > kMaxExactTerms) || nest.getDest() ||
      nest.getExtents().empty() || Expr(nest.getExtents().back()).constant() <= 0 ||
      prim::yieldOf(epilogue).getValues()[0] != epilogue.getArguments().back() ||
      constants.isConstant(nest->getResult(0)))
    return std::nullopt;
  QuantizedProduct match{nest, {}, nextLink(nest->getResult(0), constants)};
  for (size_t axis : llvm::seq(nest.getExtents().size()))
    if (axis + 1 == nest.getExtents().size() ||
        prim::dependsOn(factors[1], nest.getBody().getArgument(axis)))
      match.rightAxes.push_back(axis);
  return match;
}

static Shape alongAxes(Indices all, ArrayRef<size_t> axes) {
  return llvm::map_to_vector<4>(axes, [&](size_t axis) { return all[axis]; });
}

/// All the parallel indices, from those of the right operand.
static Shape parallelAt(QuantizedProduct match, Indices own) {
  Shape parallel(match.nest.getExtents().size());
  for (auto [axis, index] : llvm::zip_equal(match.rightAxes, own))
    parallel[axis] = index;
  return parallel;
}

/// bias - za * sum (b - zb), along the right operand's axes.
static Tensor columnTerms(QuantizedProduct match, const ByteOperand &left,
                          const ByteOperand &right) {
  Shape extents = indicesOf(match.nest.getExtents());
  Tensor sums = reduce(Combiner::Add, alongAxes(extents, match.rightAxes),
                       indicesOf(match.nest.getReduction()), [&](Indices own, Indices reduced) {
                         return right(parallelAt(match, own), reduced) - right.zeroPoint();
                       });
  return map(sums.shape(), [&](Indices i) {
    return (match.bias ? constantOf(*match.bias, i.back()) : 0) - sums(i) * left.zeroPoint();
  });
}

/// -zb * sum a, for each row of a contraction.
static Tensor rowTerms(prim::Nest nest, const ByteOperand &left, const ByteOperand &right) {
  Shape rows = indicesOf(nest.getExtents().drop_back());
  Tensor sums =
      reduce(Combiner::Add, rows, indicesOf(nest.getReduction()),
             [&](Indices row, Indices reduced) { return left(joined(row, Index(0)), reduced); });
  return map(rows, [&](Indices i) { return sums(i) * -right.zeroPoint(); });
}

/// A panel would be mostly padding, and these rows are too few to make up for that.
static bool isThin(prim::ContractOp op) {
  ContractionAxes axes(op);
  return axes.columns.constantTerm() < prim::kPanelWidth / 2 && op.getReduction().size() == 1 &&
         (product(axes.rowShape).is(1) ||
          (axes.rowShape.size() == 1 && !axes.rowShape[0].constant()));
}

/// Gives each column of such a product a row of weights, and sums along it.
static Tensor sumAlongRows(const QuantizedProduct &match, const ByteOperand &left,
                           const ByteOperand &right) {
  prim::Nest nest = match.nest;
  Shape extents = indicesOf(nest.getExtents());
  Shape reduction = indicesOf(nest.getReduction());
  Tensor rows = map(joined(alongAxes(extents, match.rightAxes), reduction), [&](Indices i) {
    return convert(right(parallelAt(match, i.drop_back()), i.back()), DType::Int8);
  });
  return reduce(Combiner::Add, extents, reduction, [&](Indices i, Indices k) {
    return left(i, k) * convert(rows(joined(alongAxes(i, match.rightAxes), k)), DType::Int32);
  });
}

static Tensor sumProducts(QuantizedProduct match, const ByteOperand &left,
                          const ByteOperand &right) {
  Shape extents = indicesOf(match.nest.getExtents());
  Shape reduction = indicesOf(match.nest.getReduction());
  auto contraction = dyn_cast<prim::ContractOp>(*match.nest);
  // A window's terms lie in different vectors, so the fastest exact multiply-add is float32's.
  if (!contraction)
    return reduce(Combiner::Add, extents, reduction, [&](Indices i, Indices k) {
      return convert(left(i, k), DType::Float32) *
             convert(right(i, k) - right.zeroPoint(), DType::Float32);
    });
  if (isThin(contraction))
    return sumAlongRows(match, left, right);
  return contract(extents, reduction,
                  [&](Indices i, Indices k) { return std::pair{left(i, k), right(i, k)}; });
}

static void foldInto(QuantizedProduct match, bool prefersUnsignedLeft) {
  prim::Nest nest = match.nest;
  prim::Nest last = match.bias ? match.bias->map : nest;
  BuildScope scope(OpBuilder(last), nest->getLoc());
  bool isContraction = isa<prim::ContractOp>(*nest);
  CenteredBytes a = CenteredBytes::behind(factorsOf(nest)[0]).value();
  CenteredBytes b = CenteredBytes::behind(factorsOf(nest)[1]).value();
  ByteOperand left(nest, a, isContraction ? prefersUnsignedLeft : a.isUnsigned);
  ByteOperand right(nest, b, !isContraction && b.isUnsigned);
  Tensor columns = columnTerms(match, left, right);
  Tensor rows = isContraction && right.zeroPoint() != 0 ? rowTerms(nest, left, right) : Tensor();

  Tensor sums = sumProducts(match, left, right);
  replaceNest(last, map(sums.shape(), [&](Indices i) {
                      Expr sum =
                          convert(sums(i), DType::Int32) + columns(alongAxes(i, match.rightAxes));
                      return rows.exists() ? sum + rows(i.drop_back()) : sum;
                    }).value());
  if (last != nest)
    nest->erase();
}

static LogicalResult foldZeroPoints(ModuleOp module, bool prefersUnsignedLeft) {
  // Every match is found first, because the analysis does not follow changes.
  ConstantAnalysis constants(module);
  SmallVector<QuantizedProduct, 0> matches;
  module.walk([&](prim::Nest nest) {
    if (std::optional<QuantizedProduct> match = matchProduct(nest, constants))
      matches.push_back(*match);
  });
  for (const QuantizedProduct &match : matches)
    foldInto(match, prefersUnsignedLeft);
  return success();
}

std::unique_ptr<Pass> tfaot::createFoldZeroPoints(bool prefersUnsignedLeft) {
  return modulePass<foldZeroPoints>(
      "fold-zero-points", "Multiply quantized bytes as they are stored", prefersUnsignedLeft);
}
