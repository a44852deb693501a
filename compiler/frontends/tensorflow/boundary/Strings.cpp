#include "compiler/frontends/tensorflow/boundary/Strings.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/graph/TensorInfo.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetVector.h"

#include <set>

using namespace llvm;

namespace tfaot::importer {

/// TensorFlow 1 also uses strings as handles, to TensorArrays for one.
static bool holdsText(std::optional<Slot> slot) {
  return slot && slot->type == proto::DT_STRING &&
         !StringRef(slot->argument->name()).ends_with("handle");
}

/// Whether the pruned node takes, yields or holds a string.
static bool handlesStrings(const FlatGraph &graph, const Node &node) {
  if (node.is(Trait::Prints))
    return false;
  auto readsText = [&](size_t position) {
    if (node.definition || node.role == Role::Join)
      return holdsText(node.inputSlot(position));
    return producedType(graph, node.inputs[position]) == proto::DT_STRING;
  };
  return any_of(seq(node.inputs.size()), readsText) ||
         any_of(seq(node.numResults),
                [&](unsigned index) { return holdsText(node.outputSlot(index)); }) ||
         any_of(node.def->attr(), [](const proto::AttrEntry &entry) {
           return entry.value().type() == proto::DT_STRING;
         });
}

/// The nodes that a cut has to leave out. It can fall neither in a loop nor in a branch, so these
/// go as a whole if they hold a string.
static BitVector findStringPart(const FlatGraph &graph, ArrayRef<NodeId> order,
                                const Frames &frames, const Branches &branches) {
  BitVector loops(frames.frames.size());
  for (NodeId id : order)
    if (handlesStrings(graph, graph[id]))
      for (FrameId frame = frames.frameOf[id]; frame != kRootFrame;
           frame = frames.frames[frame].parent)
        loops.set(frame);

  BitVector part(graph.size());
  std::vector<int> switchDepth(graph.size());
  for (NodeId id : order) {
    const Node &node = graph[id];
    part[id] = handlesStrings(graph, node) || loops[frames.frameOf[id]];
    for (Port input : node.inputs) {
      switchDepth[id] = std::max(switchDepth[id], switchDepth[input.node]);
      bool isInBranch = switchDepth[input.node] > 0 || branches.branchOf[input.node] != kRootBranch;
      if (part[input.node] && (isInBranch || graph[input.node].role == Role::Exit))
        part.set(id);
    }
    if (frames.frameOf[id] == kRootFrame)
      switchDepth[id] += (node.role == Role::Switch) - (node.role == Role::Merge);
  }
  return part;
}

/// The tensors from `part` that the rest reads on the way to `outputs`.
static std::vector<Port> findCut(const FlatGraph &graph, const BitVector &part,
                                 ArrayRef<Port> outputs) {
  std::vector<Port> cut;
  SetVector<NodeId> reached(from_range, map_range(outputs, [](Port port) { return port.node; }));
  for (size_t next = 0; next < reached.size(); ++next) {
    const Node &node = graph[reached[next]];
    for (Port input : node.inputs)
      if (!part[input.node])
        reached.insert(input.node);
      else if (!is_contained(cut, input))
        cut.push_back(input);
    reached.insert_range(make_filter_range(node.controls, [&](NodeId id) { return !part[id]; }));
  }
  return cut;
}

static std::string formatCutAdvice(const FlatGraph &graph, ArrayRef<Port> cut) {
  std::string flags;
  bool lacksShape = false;
  for (Port port : cut) {
    std::optional<TensorInfo> info = expectedToOptional(describeTensor(graph, port));
    std::string name = graph[port.node].name().str();
    flags += " --input " + quote(port.index == 0 ? name : name + ":" + utostr(port.index));
    lacksShape |= !info || !info->shape;
  }
  return "\nto feed what they compute instead, cut the graph after them with\n " + flags +
         (lacksShape ? "\nand where tfaot asks for a shape, add it as in --input 'NAME=?x28x28'"
                     : "");
}

std::string adviseOnStrings(const FlatGraph &graph, ArrayRef<NodeId> order, const Frames &frames,
                            const Branches &branches, const Boundary &boundary) {
  std::set<StringRef> ops;
  for (NodeId id : order)
    if (handlesStrings(graph, graph[id]))
      ops.insert(graph[id].op());
  if (ops.empty())
    return "";
  auto computesNothing = [](StringRef op) { return hasTrait(op, Trait::ComputesNothing); };
  if (!all_of(ops, computesNothing))
    std::erase_if(ops, computesNothing);
  std::string advice = "the model computes with strings, which are not supported, in: " +
                       join(ops.begin(), ops.end(), ", ");

  BitVector part = findStringPart(graph, order, frames, branches);
  std::vector<Port> numeric;
  std::vector<StringRef> dropped;
  std::string kept;
  for (auto [port, name] : zip_equal(boundary.outputs, boundary.outputNames)) {
    if (part[port.node]) {
      dropped.emplace_back(name);
    } else {
      numeric.push_back(port);
      kept += " --output " + quote(name);
    }
  }
  if (!dropped.empty())
    advice += formatv("\nthey give the output {0}; {1}", quoteAll(dropped),
                      kept.empty() ? "name the numbers before them with --output"
                                   : "to leave that out, use\n " + kept);
  if (std::vector<Port> cut = findCut(graph, part, numeric); !cut.empty())
    advice += formatCutAdvice(graph, cut);
  return advice;
}

} // namespace tfaot::importer
