// Finds the while loops that TensorFlow 1 spells out in nodes. Each variable of a loop is
//
//     Enter -> Merge -> Switch -> (output 1) -> body -> NextIteration -> Merge
//                          `----> (output 0) -> Exit
//
// where all Switches are controlled by the loop's one LoopCond. An Enter with no Merge brings in a
// value that does not change.

#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"

namespace tfaot::importer {

using FrameId = unsigned;
/// What is outside of all loops.
constexpr FrameId kRootFrame = 0;

struct Frame {
  struct Variable {
    NodeId enter;
    NodeId merge;
    NodeId next;
  };
  struct Exit {
    NodeId node;
    unsigned variable;
  };

  llvm::StringRef name;
  FrameId parent = kRootFrame;
  unsigned depth = 0;
  /// The LoopCond, which every frame with an Exit has.
  NodeId condition = 0;
  std::vector<NodeId> enters;
  std::vector<Variable> variables;
  std::vector<Exit> exits;
};

struct Frames {
  std::vector<Frame> frames;
  /// For each node, the frame of its inputs. An Enter is outside of its loop and an Exit inside.
  std::vector<FrameId> frameOf;
};

/// Tell a loop's Merge and Switch from those of a `tf.cond`.
bool isLoopMerge(const FlatGraph &graph, const Node &node);
bool isLoopSwitch(const FlatGraph &graph, const Node &node);

/// `order` is what `prune` returns for `outputs`.
llvm::Expected<Frames> findFrames(const FlatGraph &graph, llvm::ArrayRef<NodeId> order,
                                  llvm::ArrayRef<Port> outputs);

} // namespace tfaot::importer
