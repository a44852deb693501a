// Finds the nodes of each branch of TensorFlow 2's If and Case, once they are inlined as
//
//     selector -> pivot of branch 0 -> its nodes -> Join -> what reads a result
//             `-> pivot of branch 1 -> its nodes ----^
//
// A node is in a branch if it depends on the pivot. So a part of a branch that reads only tensors
// at which the graph is cut is outside of it, and runs without the condition.

#pragma once

#include "compiler/frontends/tensorflow/graph/Frames.h"

#include "llvm/ADT/SetVector.h"

namespace tfaot::importer {

/// What the inliner makes of an If or a Case.
struct InlinedConditional {
  std::string name;
  bool isCase;
  /// Gives the condition or the branch index.
  NodeId selector;
  /// For each branch. An If has its `then` branch first.
  std::vector<NodeId> pivots;
  /// For each result. A Join reads what each branch gives, and then the selector.
  std::vector<NodeId> joins;
};

using BranchId = unsigned;
/// What is outside of all conditionals.
constexpr BranchId kRootBranch = 0;

struct Conditional {
  const InlinedConditional *inlined;
  BranchId parent = kRootBranch;
  /// Its branches are numbered consecutively from here.
  BranchId firstBranch;
  /// The Joins that pruning kept.
  std::vector<NodeId> joins;
  /// The signature's outputs that lie within it.
  llvm::SmallVector<Port, 0> outputs;
  /// The nodes outside that it reads or waits for.
  llvm::SetVector<NodeId> captures;
};

struct Branches {
  BranchId parentOf(BranchId branch) const { return conditionals[ownerOf[branch]].parent; }
  /// Whether `inner` is `outer`, or lies within it.
  bool encloses(BranchId outer, BranchId inner) const;
  /// The conditional directly within `branch` that computes the node, if there is one.
  std::optional<unsigned> findConditional(NodeId id, BranchId branch) const;

  std::vector<Conditional> conditionals;
  /// For each branch but the root, its conditional.
  std::vector<unsigned> ownerOf;
  /// For each node. A Join is outside of its conditional.
  std::vector<BranchId> branchOf;
  llvm::DenseMap<NodeId, unsigned> ownerOfJoin;
};

/// `order` is what `prune` returns for `outputs`. `inlined` must outlive the result.
llvm::Expected<Branches> findBranches(const FlatGraph &graph, llvm::ArrayRef<NodeId> order,
                                      llvm::ArrayRef<Port> outputs, const Frames &frames,
                                      llvm::ArrayRef<InlinedConditional> inlined);

} // namespace tfaot::importer
