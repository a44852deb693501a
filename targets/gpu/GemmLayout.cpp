#include "targets/gpu/GemmLayout.h"

using namespace mlir;
using namespace tfaot;

Index tfaot::gemmDepth(prim::ContractOp op) {
  return ceilDiv(product(indicesOf(op.getReduction())), op.getQuads() ? prim::kQuad : 1);
}

GemmLayout GemmLayout::direct(const Tile &tile, const Staging &left, const Staging &right,
                              std::optional<int64_t> terms) {
  return {tile, left, right, terms.value_or(INT64_MAX) <= tile.depth ? 1 : 2};
}

GemmLayout GemmLayout::winograd(const Tile &tile) {
  return {tile,
          {{tile.rows, tile.depth, true}, 1},
          {{tile.columns, tile.depth, false}, 1},
          tile.slices};
}

GemmLayout GemmLayout::of(prim::ContractOp op, codegen::GpuGemmAttr config) {
  Tile tile{{config.getRowItems(), config.getRowsPerItem()},
            {config.getColumnItems(), config.getColumnsPerItem()},
            config.getSlices(),
            config.getDepth()};
  auto staging = [&](const Side &side, codegen::StagingAttr how) {
    return Staging{{side, tile.depth, how.getAlongDepth()}, how.getWidth()};
  };
  GemmLayout layout = direct(tile, staging(tile.rows, config.getLeft()),
                             staging(tile.columns, config.getRight()), gemmDepth(op).constant());
  layout.sharedElements = config.getSharedElements();
  layout.compensates = config.getCompensated();
  return layout;
}

GemmLayout GemmLayout::of(codegen::GpuWinogradAttr config) {
  GemmLayout layout = winograd(winogradTile(config.getRowsPerItem()));
  layout.sharedElements = config.getSharedElements();
  return layout;
}

Attribute GemmLayout::toAttribute(MLIRContext *context) const {
  if (tile.isWinograd)
    return codegen::GpuWinogradAttr::get(context, tile.rows.lanes, sharedElements);
  auto staging = [&](const Staging &how) {
    return codegen::StagingAttr::get(context, how.panel.isAlongDepth, how.grain);
  };
  return codegen::GpuGemmAttr::get(context, tile.rows.items, tile.rows.lanes, tile.columns.items,
                                   tile.columns.lanes, tile.slices, tile.depth, staging(left),
                                   staging(right), sharedElements, compensates);
}

int64_t GemmLayout::minSharedElements() const {
  return std::max(buffers * (left.panel.size() + right.panel.size()), tile.exchangeSize(1));
}
