// What the direct and the Winograd schedule of a contraction with `quads` share: tasks, buffers and
// the microkernel. A plane is one of Winograd's points. The direct sum has one.

#pragma once

#include "targets/cpu/DotProduct.h"
#include "targets/cpu/Microkernel.h"

namespace tfaot {

/// Some neighbouring rows.
struct RowBlock {
  Index batch, first, rows;
};

class Int8Tiles {
protected:
  using RightLoader = std::function<Expr(const Index &quad, int64_t part, int64_t vector)>;

  /// `terms` are those of one plane.
  Int8Tiles(prim::ContractOp op, codegen::CpuInt8GemmAttr config, const CpuKernel &kernel,
            int64_t terms, int64_t planes);

  /// A thread packs a block's rows once for all the strips of columns that it takes in a row.
  void forTasks(const Index &allRows, llvm::function_ref<void(const RowBlock &)> packLeft,
                llvm::function_ref<void(const RowBlock &, const Index &strip)> emitTask) const;
  /// For each vector of the strip, its first quad.
  llvm::SmallVector<Pointer> findPanels(const RowBlock &block, const Index &strip) const;
  /// The accumulators of the rows from `first` on. `panel` is the strip's first.
  Exprs multiply(const Index &plane, const Index &first, int64_t height, const RightLoader &right,
                 const Pointer &panel) const;

  /// Up to a panel on every CPU, since several vectors are narrowed to bytes faster than one.
  int64_t epilogueLanes() const;
  /// Runs `body` on such vectors. It takes the first column within the strip.
  void forColumns(const Index &strip,
                  llvm::function_ref<void(const Index &, const Lanes &)> body) const;

  Pointer leftAt(const Index &plane, int64_t part, const Index &row) const {
    return leftBuffer + ((plane * dot.parts() + part) * partWords + row * rowWords);
  }
  Pointer accumulatorsAt(const Index &plane, const Index &row) const {
    return accumulatorBuffer + (plane * bufferRows + row) * tile.columns();
  }
  Pointer makeRightBuffer() const;
  Index rightPlace(const Index &plane, const Index &quad, int64_t part, int64_t vector) const {
    return (((plane * quads + quad) * dot.parts() + part) * tile.vectors + vector) * tile.lanes;
  }
  RightLoader rightIn(const Pointer &buffer, const Index &plane) const;

  prim::ContractOp op;
  codegen::CpuInt8GemmAttr config;
  const CpuKernel &kernel;
  ContractionAxes axes;
  Microkernel tile;
  DotProduct dot;
  int64_t quads, rowWords;

private:
  Streams nextWeights(const Pointer &panel, const Index &plane, const Index &tileNumber) const;

  int64_t planes, bufferRows, partWords;
  Pointer leftBuffer, accumulatorBuffer;
};

} // namespace tfaot
