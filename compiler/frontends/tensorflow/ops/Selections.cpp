// Ops that keep the elements that pass a test, in their order.

#include "compiler/frontends/tensorflow/ops/Selections.h"

#include "compiler/frontends/tensorflow/ops/Axes.h"
#include "compiler/frontends/tensorflow/ops/Elementwise.h"
#include "compiler/frontends/tensorflow/ops/Forms.h"
#include "compiler/frontends/tensorflow/ops/Positions.h"
#include "compiler/frontends/tensorflow/ops/Scan.h"
#include "compiler/lowering/HostValues.h"

using namespace mlir;
using namespace tfaot;

/// Each one is a kernel, and a wait for its size.
constexpr int64_t kMaxPartitions = 1024;

/// Graphs select axes with these ops, and a number of axes must be known when compiling.
static std::optional<Tensor> constantPositions(const Tensor &isKept) {
  if (!isKnownOnHost(isKept))
    return std::nullopt;
  Exprs positions;
  for (auto [position, kept] : llvm::enumerate(hostElements(isKept))) {
    if (!kept.constant())
      return std::nullopt;
    if (kept.isTrue())
      positions.emplace_back(position);
  }
  return tensorOf({positions.size()}, positions, DType::Int64);
}

namespace {
/// Both forms give room for every position, with those that are kept first, and their number.
struct Compaction {
  enum : uint8_t { Kept, Total };

  SmallVector<Tensor> emptyResults() const {
    return {emptyTensor(isKept.size(), DType::Int64), emptyTensor({}, DType::Int64)};
  }

  SmallVector<Tensor> serially() const {
    Indices shape = isKept.shape();
    return serial({}, emptyResults(), [&](Indices, ArrayRef<Buffer> buffers) {
      Exprs total = forEach(shape, convert(0, DType::Int64), [&](Indices i, Carried count) {
        // A position that is not kept is overwritten by the next, which spares a branch.
        buffers[Kept].store(Index::of(count[0]), linearize(i, shape));
        return Exprs{select(isKept(i), count[0] + 1, count[0])};
      });
      buffers[Total].store({}, total[0]);
    });
  }

  SmallVector<Tensor> byScan() const {
    Tensor flat = reshape(isKept, isKept.size());
    auto oneIfKept = [&](Indices, const Index &at) { return convert(flat(at), DType::Int32); };
    Scan scan{{}, flat.size(), oneIfKept, convert(0, DType::Int32)};
    return scan.inBlocks(emptyResults(), [&](const Scan::Step &step, ArrayRef<Buffer> buffers) {
      ifThen(step.after > step.before,
             [&] { buffers[Kept].store(Index::of(step.before), step.position); });
      ifThen(step.position == scan.length - 1, [&] { buffers[Total].store({}, step.after); });
    });
  }

  const Tensor &isKept;
};
} // namespace

Tensor tfaot::positionsWhere(const Tensor &isKept) {
  if (std::optional<Tensor> known = constantPositions(isKept))
    return *known;
  Compaction compaction{isKept};
  SmallVector<Tensor> found = inEitherForm(
      {}, isKept.size(), [&] { return compaction.serially(); },
      [&] { return compaction.byScan(); });
  return sliced(found[Compaction::Kept], 0, 0, indexOnHost(found[Compaction::Total]));
}

Tensor tfaot::slicesAt(const Tensor &x, size_t depth, const Tensor &positions) {
  return map(joined(positions.shape(), x.shape().drop_front(depth)), [&](Indices i) {
    Shape outer = delinearize(Index::of(positions(i[0])), x.shape().take_front(depth));
    return x(joined(outer, i.drop_front()));
  });
}

Tensor tfaot::mapTuples(Indices shape, int64_t length, DType dtype,
                        function_ref<Exprs(Indices)> elements) {
  return map(joined(shape, Index(length)), [&](Indices i) {
    Expr chosen = convert(0, dtype);
    for (auto [number, element] : llvm::enumerate(elements(i.drop_back())))
      chosen = select(i.back() == number, convert(element, dtype), chosen);
    return chosen;
  });
}

Exprs tfaot::wideSizes(Indices shape) {
  return llvm::map_to_vector(shape, [](const Index &size) { return convert(size, DType::Int64); });
}

Exprs tfaot::unravelled(Expr position, ArrayRef<Expr> sizes) {
  Exprs point(sizes.size());
  for (auto [coordinate, size] : llvm::reverse(llvm::zip_equal(point, sizes))) {
    coordinate = position % max(size, 1);
    position = position / max(size, 1);
  }
  return point;
}

static Results whereNonzero(const Node &node) {
  const Tensor &x = inputOfRankAtLeast(node, 0, 1);
  Tensor positions = positionsWhere(mapUnary(x, [](Expr a) { return a != 0; }));
  return mapTuples(positions.shape(), x.rank(), DType::Int64, [&](Indices i) {
    return Exprs(Indices(delinearize(Index::of(positions(i)), x.shape())));
  });
}

static Results unravelIndex(const Node &node) {
  const Tensor &positions = typedInput(node, 0, Takes::Integers);
  if (positions.rank() > 1)
    node.refuse("its indices must have rank 0 or 1");
  Shape shape = sizesInput(node, 1);
  requireAddressable(node, shape);
  node.require(product(shape) > 0, "its dims hold a 0");
  Exprs sizes = wideSizes(shape);
  Expr end = convert(product(shape), DType::Int64);
  Tensor points =
      mapTuples(positions.shape(), std::ssize(shape), positions.dtype(), [&](Indices i) {
        Expr position = convert(positions(i), DType::Int64);
        node.require((position >= 0) & (position < end), "an index is out of range for its dims");
        return unravelled(position, sizes);
      });
  return positions.rank() == 0 ? points : transposed(points, {1, 0});
}

static Results dynamicPartition(const Node &node) {
  const Tensor &parts = typedInput(node, 1, Takes::Integers);
  const Tensor &x = inputOfRankAtLeast(node, 0, parts.rank());
  Shape shape = unifyShapes(node, x.shape().take_front(parts.rank()), parts.shape(),
                            "the first dimensions of its data and its partitions");
  int64_t count = node.intAttr("num_partitions");
  if (count < 1 || count > kMaxPartitions)
    node.refuse(
        llvm::formatv("has num_partitions={0}; supported are 1 to {1}", count, kMaxPartitions));
  requireAll(
      node, shape, [&](Indices i) { return inBounds(Index::of(parts(i)), Index(count)); },
      "a partition is out of range for num_partitions=" + Twine(count));
  Results results;
  for (int64_t part = 0; part < count; ++part) {
    Tensor positions = positionsWhere(mapUnary(parts, [&](Expr a) { return a == part; }));
    results.emplace_back(slicesAt(x, shape.size(), positions));
  }
  return results;
}

static Results listDiff(const Node &node) {
  const Tensor &x = node.input(0, /*rank=*/1);
  const Tensor &unwanted = node.input(1, /*rank=*/1);
  node.requireSameType(x, unwanted);
  DType placeType = integerTypeAttr(node, "out_idx", DType::Int32);
  Tensor isAbsent = reduce(prim::Combiner::Min, x.shape(), unwanted.shape(),
                           [&](Indices i, Indices k) { return x(i) != unwanted(k); });
  Tensor positions = positionsWhere(isAbsent);
  return {slicesAt(x, 1, positions),
          mapUnary(positions, [&](Expr position) { return convert(position, placeType); })};
}

static const OpFamily selectionOps([](OpTable &ops) {
  ops.add("Where", whereNonzero);
  ops.add("DynamicPartition", dynamicPartition);
  ops.add("ListDiff", listDiff).needsRank(0, 1).needsRank(1, 1);
  ops.add("UnravelIndex", unravelIndex).needsRank(1, 1);
});
