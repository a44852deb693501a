// Ops that only watch a tensor. An artifact prints nothing for them.

#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static const OpFamily loggingOps([](OpTable &ops) {
  for (StringRef kind :
       {"Print", "DebugIdentity", "DebugIdentityV2", "DebugGradientIdentity", "GuaranteeConst"})
    ops.add(kind, [](const Node &node) { return node.edge(0); }).keepsRank().doesNoWork();
  for (StringRef kind : {"PrintV2", "ControlTrigger"})
    ops.add(kind, [](const Node &) { return Edge(); }).doesNoWork();
});
