#include "targets/cpu/PackRight.h"

#include "targets/math/Vectors.h"

using namespace mlir;
using namespace tfaot;

bool tfaot::isRightTransposed(prim::ContractOp op) {
  auto read = prim::yieldOf(op.getBody()).getValues()[1].getDefiningOp<prim::ReadOp>();
  if (!read)
    return false;
  auto walksWith = [&](size_t argument) {
    std::optional<Index> stride = positionOf(read).strideOf(op.getBody().getArgument(argument));
    return stride && stride->is(1);
  };
  return walksWith(op.getBody().getNumArguments() - 1) && !walksWith(op.getExtents().size() - 1);
}

void tfaot::packRight(prim::ContractOp op, const CpuKernel &kernel, const Index &batch,
                      const Strip &strip, Indices reduced, const Index &depth, const Pointer &to) {
  ContractionAxes axes(op);
  const Microkernel &tile = strip.microkernel();
  auto placeOf = [&](const Index &k, const Index &vector) {
    return to + (k * tile.vectors + vector) * tile.lanes;
  };

  Index squares = isRightTransposed(op) ? depth / tile.lanes : 0;
  forEach({tile.vectors, squares}, {}, [&](Indices at, Carried) {
    Lanes along(tile.lanes);
    Index first = at[1] * tile.lanes;
    Exprs columns = llvm::map_to_vector(llvm::seq(tile.lanes), [&](int64_t lane) {
      Index column = min(strip.columnOf(at[0]) + lane, axes.columns - 1);
      Shape terms = joined(reduced.drop_back(), reduced.back() + first + along.offset());
      return Emitter(kernel.status, along).operand(op, 1, axes.indicesAt(batch, 0, column), terms);
    });
    for (auto [k, row] : llvm::enumerate(interleaved(columns)))
      placeOf(first + k, at[0]).store(row);
    return Exprs();
  });
  forRange(squares * tile.lanes, depth, [&](const Index &k) {
    forRange(0, tile.vectors, [&](const Index &vector) {
      Shape term = joined(reduced.drop_back(), reduced.back() + k);
      placeOf(k, vector).store(strip.rightAt(op, kernel, batch, vector, term));
    });
  });
}
