#include "targets/cpu/LeftRows.h"

#include "targets/cpu/Microkernel.h"
#include "targets/kernel/SlidingWindow.h"

using namespace mlir;
using namespace tfaot;

LeftRows::LeftRows(prim::ContractOp op, const CpuKernel &kernel, SmallVector<Shape> rows)
    : op(op), kernel(kernel), rows(std::move(rows)), reduction(indicesOf(op.getReduction())) {
  prim::ReadOp operand = prim::leftRead(op);
  Value depth = op.getBody().getArguments().back();
  std::optional<Index> stride = operand ? positionOf(operand).strideOf(depth) : std::nullopt;
  if (stride && (stride->is(1) || reduction.back().is(1)))
    read = operand;
}

Access LeftRows::accessAt(const Shape &row, Indices reduced) const {
  Emitter emitter(kernel.status);
  return Replay(prim::ContractOp(op).getBody(), joined(row, reduced), {}, emitter).access(read);
}

LeftRows::Run LeftRows::runFrom(const SmallVector<Pointer> &starts, const Index &offset) const {
  return [=, this](int64_t row, const Index &term, int64_t lanes) {
    Replay conversion(prim::ContractOp(op).getBody(), {});
    conversion.assume(prim::ReadOp(read), (starts[row] + (offset + term)).load(lanes));
    return conversion.yielded(0);
  };
}

Index LeftRows::placeOf(const Shape &row, Indices reduced) const {
  return accessAt(row, reduced).indices.front().recombine();
}

/// Rows at fixed distances share one register.
SmallVector<Pointer> LeftRows::unguardedStarts(Indices reduced) const {
  Pointer tensor = pointerTo(prim::ReadOp(read).getSource());
  Index first = placeOf(rows.front(), reduced);
  Pointer shared = pinned(tensor + first);
  return llvm::map_to_vector(rows, [&](const Shape &row) {
    Index place = placeOf(row, reduced);
    return (place - first).constant() ? shared + (place - first) : pinned(tensor + place);
  });
}

LeftRows::Run LeftRows::runAt(Indices reduced, int64_t length) const {
  prim::ReadOp operand = read;
  Value depth = prim::ContractOp(op).getBody().getArguments().back();
  if (!operand || (operand.getGuard() && (prim::dependsOn(operand.getGuard(), depth) ||
                                          !matchPattern(operand.getFill(), m_Constant()))))
    return [this, first = Shape(reduced)](int64_t row, const Index &term, int64_t count) {
      Lanes lanes(count);
      Shape indices = first;
      indices.back() += term + lanes.offset();
      return Emitter(kernel.status, lanes).operand(op, 0, rows[row], indices);
    };

  if (!operand.getGuard())
    return runFrom(unguardedStarts(reduced));
  // Padding is read from a row of padding.
  return runFrom(llvm::map_to_vector(rows, [&](const Shape &row) {
    Access access = accessAt(row, reduced);
    Pointer start = pointerTo(access.source) + access.indices.front().recombine();
    if (!access.guard.isTrue())
      start = select(access.guard, start, kernel.repeated(access.fill, length));
    return pinned(start);
  }));
}

bool LeftRows::hasInterior() const {
  prim::ReadOp operand = read;
  return operand && reduction.size() > 1 && constantsOf(reduction) &&
         isAffine(operand.getIndices().front()) &&
         (!operand.getGuard() || isConvex(operand.getGuard()));
}

static bool areEvenlySpaced(ArrayRef<Shape> points) {
  return llvm::all_of(llvm::seq(points.size() - 2), [&](size_t at) {
    return llvm::all_of(llvm::seq(points[at].size()), [&](size_t axis) {
      return (points[at][axis] + points[at + 2][axis]).is(points[at + 1][axis] * 2);
    });
  });
}

Expr LeftRows::isInterior() const {
  // Of rows that lie in a line, the two ends decide.
  if (rows.size() > 2 && areEvenlySpaced(rows))
    return tfaot::isInterior(op, {rows.front(), rows.back()});
  return tfaot::isInterior(op, rows);
}

size_t LeftRows::axesInRun() const {
  ArrayRef<BlockArgument> indices = prim::ContractOp(op).getBody().getArguments();
  size_t axes = 1;
  while (axes < reduction.size() && positionOf(read)
                                        .strideOf(indices[indices.size() - 1 - axes])
                                        ->is(product(Indices(reduction).take_back(axes))))
    ++axes;
  return axes;
}

std::function<LeftRows::Run(Indices)> LeftRows::interiorRuns() const {
  Shape first(reduction.size());
  SmallVector<Pointer> starts = unguardedStarts(first);
  Shape origin(rows.front().size());
  return [=, this](Indices reduced) {
    return runFrom(starts, placeOf(origin, reduced) - placeOf(origin, first));
  };
}
