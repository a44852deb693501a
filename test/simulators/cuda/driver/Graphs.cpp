// Graphs of kernels. A node keeps the arguments that it was added with, and an executable graph the
// nodes that its graph had.

#include "test/simulators/common/Settings.h"
#include "test/simulators/cuda/driver/Launch.h"

#include <algorithm>

using namespace tfaot::simulator;
using namespace tfaot::simulator::cuda;

/// The order is the worst that the dependencies allow: of the nodes that are ready, the newest.
static std::vector<Work> schedule(const Graph &graph) {
  std::map<const Node *, size_t> awaited;
  std::vector<const Node *> ready;
  for (const Node &node : graph.nodes) {
    awaited[&node] = node.dependencyCount;
    if (node.dependencyCount == 0)
      ready.push_back(&node);
  }
  std::vector<Work> order;
  while (!ready.empty()) {
    const Node *node = ready.back();
    ready.pop_back();
    order.push_back(node->launch);
    for (const Node *dependent : node->dependents)
      if (--awaited[dependent] == 0)
        ready.push_back(dependent);
  }
  return order;
}

CUresult cuGraphCreate(CUgraph *phGraph, unsigned flags) {
  return inContext(__func__, [&](Device &device) {
    if (flags != 0)
      return CUDA_ERROR_INVALID_VALUE;
    *phGraph = reinterpret_cast<CUgraph>(&device.graphs.emplace_back());
    return CUDA_SUCCESS;
  });
}

// The header's name is that of CUDA 12, whose parameters have more fields.
#undef cuGraphAddKernelNode
extern "C" [[gnu::visibility("default")]] CUresult
cuGraphAddKernelNode(CUgraphNode *phGraphNode, CUgraph hGraph, const CUgraphNode *dependencies,
                     size_t numDependencies, const CUDA_KERNEL_NODE_PARAMS_v1 *nodeParams) {
  return inContext(__func__, [&](Device &device) {
    Graph &graph = *findLive(device.graphs, hGraph);
    std::optional<Work> launch = prepareLaunch(device, *nodeParams, "cuGraphAddKernelNode");
    if (!launch || (numDependencies > 0 && !dependencies))
      return CUDA_ERROR_INVALID_VALUE;
    std::vector<Node *> before;
    before.reserve(numDependencies);
    for (size_t i = 0; i < numDependencies; ++i)
      before.push_back(&*findLive(graph.nodes, dependencies[i]));
    Node &node = graph.nodes.emplace_back(std::move(*launch), numDependencies);
    for (Node *earlier : before)
      earlier->dependents.push_back(&node);
    *phGraphNode = reinterpret_cast<CUgraphNode>(&node);
    return CUDA_SUCCESS;
  });
}

static CUresult instantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags) {
  return inContext("cuGraphInstantiateWithFlags", [&](Device &device) {
    if (flags != 0)
      violation("flags are not simulated");
    const Graph &graph = *findLive(device.graphs, hGraph);
    logEvent("instantiate %zu", graph.nodes.size());
    if (playing(Fault::RejectedGraph))
      return CUDA_ERROR_OUT_OF_MEMORY;
    *phGraphExec = reinterpret_cast<CUgraphExec>(&device.executables.emplace_back(schedule(graph)));
    return CUDA_SUCCESS;
  });
}

/// It came with CUDA 11.4. An indirect function lets dlsym find nothing in an older driver.
extern "C" {
[[gnu::used]] static decltype(instantiate) *findInstantiate() {
  return playing(Fault::OldDriver) ? nullptr : instantiate;
}
[[gnu::ifunc("findInstantiate")]] CUresult cuGraphInstantiateWithFlags(CUgraphExec *, CUgraph,
                                                                       unsigned long long);
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  return inContext(__func__, [&](Device &device) {
    if (hStream)
      return CUDA_ERROR_INVALID_HANDLE;
    const std::vector<Work> &launches = *findLive(device.executables, hGraphExec);
    logEvent("graph %zu", launches.size());
    device.queue.insert(device.queue.end(), launches.begin(), launches.end());
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  return inContext(__func__, [&](Device &device) {
    device.graphs.erase(findLive(device.graphs, hGraph));
    return CUDA_SUCCESS;
  });
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  return inContext(__func__, [&](Device &device) {
    device.executables.erase(findLive(device.executables, hGraphExec));
    return CUDA_SUCCESS;
  });
}
