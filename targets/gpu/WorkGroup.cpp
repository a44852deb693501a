#include "targets/gpu/WorkGroup.h"

#include "dialects/codegen/Codegen.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace tfaot;

/// Under this name the lowerings hand a loop's attribute on to its back edge.
constexpr StringLiteral kLoopAnnotation = "loop_annotation";

using LaunchHelper = codegen::CodegenDialect::LaunchAttrHelper;

Launch Launch::of(func::FuncOp kernel) {
  auto launch = cast<codegen::LaunchAttr>(LaunchHelper(kernel.getContext()).getAttr(kernel));
  ArrayRef<int64_t> tile = launch.getTile();
  return {launch.getGroupSize(), {tile[0], tile[1], tile[2]}};
}

void Launch::attachTo(func::FuncOp kernel) const {
  MLIRContext *context = kernel.getContext();
  LaunchHelper(context).setAttr(kernel, codegen::LaunchAttr::get(context, groupSize, tile));
}

Index tfaot::groupNumber() { return Index::opaque(create<gpu::BlockIdOp>(gpu::Dimension::x)); }

Index tfaot::itemNumber(int64_t groupSize) {
  if (groupSize == 1)
    return 0;
  return Index::opaque(
      create<gpu::ThreadIdOp>(gpu::Dimension::x, builder().getIndexAttr(groupSize)));
}

void tfaot::barrier() { create<gpu::BarrierOp>(); }

Expr tfaot::vectorOf(Carried elements) {
  if (elements.size() == 1)
    return elements.front();
  Type type = withLanes(elements.front().type(), std::ssize(elements));
  return create<vector::FromElementsOp>(type, valuesOf(elements)).getResult();
}

Expr tfaot::laneOf(const Expr &vec, int64_t lane) {
  return vec.isVector() ? Expr(createOrFold<vector::ExtractOp>(vec.value(), lane)) : vec;
}

static Attribute fullUnrolling(MLIRContext *context) {
  auto unroll = LLVM::LoopUnrollAttr::get(context, {}, {}, {},
                                          /*full=*/BoolAttr::get(context, true), {}, {}, {});
  return LLVM::LoopAnnotationAttr::get(context, {}, {}, {}, unroll, {}, {}, {}, {}, {}, {}, {}, {},
                                       {}, {}, {});
}

Exprs tfaot::forUnrolled(int64_t count, Carried initial, function_ref<Exprs(Index, Carried)> body) {
  return forRange(0, count, initial, [&](const Index &index, Carried values) {
    if (!index.constant())
      builder().getBlock()->getParentOp()->setAttr(kLoopAnnotation,
                                                   fullUnrolling(builder().getContext()));
    return body(index, values);
  });
}

bool tfaot::isUnrolled(Operation *loop) { return loop->hasAttr(kLoopAnnotation); }
