#include "compiler/frontends/tensorflow/graph/Walk.h"

#include "compiler/frontends/Errors.h"

using namespace llvm;

namespace tfaot::importer {

Error DepthFirstWalk::from(ArrayRef<NodeId> roots) {
  struct Step {
    NodeId node;
    bool isLeaving;
  };
  SmallVector<Step> stack;
  auto push = [&](ArrayRef<NodeId> nodes) {
    for (NodeId node : reverse(nodes))
      stack.push_back({node, false});
  };

  push(roots);
  while (!stack.empty()) {
    auto [node, isLeaving] = stack.pop_back_val();
    if (isLeaving) {
      isFinished[node] = true;
      if (Error error = visit(node))
        return error;
      continue;
    }
    if (auto [entry, isNew] = isFinished.try_emplace(node, false); !isNew) {
      if (entry->second)
        continue;
      return refuse("node {0} depends on itself, through a cycle that is not a while loop",
                    quote(graph[node].name()));
    }
    SmallVector<NodeId> needs;
    if (Error error = listNeeds(node, needs))
      return error;
    stack.push_back({node, true});
    push(needs);
  }
  return Error::success();
}

} // namespace tfaot::importer
