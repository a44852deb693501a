// Ops that return their inputs.

#include "compiler/lowering/OpTable.h"

using namespace mlir;
using namespace tfaot;

static Results passOn(const Node &node) {
  Results results;
  for (size_t number = 0; number < node.inputCount(); ++number)
    results.push_back(node.snapshot(number));
  return results;
}

static const OpFamily identityOps([](OpTable &ops) {
  for (StringRef kind : {"Identity", "StopGradient", "PreventGradient", "Snapshot", "DeepCopy"})
    ops.add(kind, passOn).keepsRank().doesNoWork().returnsInput();
  ops.add("IdentityN", passOn).keepsRank().doesNoWork();
  for (StringRef kind : {"RefIdentity", "GuaranteeConst"})
    ops.add(kind, [](const Node &node) { return node.edge(0); }).keepsRank().doesNoWork();
});
