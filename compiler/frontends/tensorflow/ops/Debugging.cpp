// Ops that only watch a tensor, or say something about it. An artifact prints nothing for them.

#include "compiler/frontends/tensorflow/ops/Operands.h"
#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results ensureShape(const Node &node) {
  const Tensor &x = node.input(0);
  auto promised = dyn_cast_if_present<DenseI64ArrayAttr>(node.attr("shape"));
  if (!promised)
    return x;
  Shape shape(node.input(0, promised.size()).shape());
  for (auto [size, fixed] : llvm::zip_equal(shape, promised.asArrayRef()))
    if (fixed >= 0)
      size = node.unify(size, fixed, "a dimension and the one that it must have");
  return reshape(x, shape);
}

static const OpFamily debuggingOps([](OpTable &ops) {
  ops.add("EnsureShape", ensureShape).keepsRank();
  for (StringRef kind :
       {"Print", "DebugIdentity", "DebugIdentityV2", "DebugGradientIdentity", "GuaranteeConst"})
    ops.add(kind, [](const Node &node) { return node.edge(0); }).keepsRank().doesNoWork();
  for (StringRef kind : {"PrintV2", "ControlTrigger"})
    ops.add(kind, [](const Node &) { return Edge(); }).doesNoWork();
});
