// Tile-and-fuse. Nests that pass large tensors to each other become a `prim.group`, which computes
// them a tile at a time, so that those tensors stay in the cache or in shared memory.
//
// Each nest is tried as the root of a group that grows through its producers. Dynamic programming
// then picks the groups with the largest total gain.

#include "compiler/plan/Fusion.h"
#include "compiler/plan/Passes.h"
#include "compiler/plan/Reads.h"
#include "compiler/plan/Tiling.h"
#include "dialects/support/SimplePass.h"
#include "targets/kernel/SlidingWindow.h"

using namespace mlir;
using namespace tfaot;

/// Attention has six. More would make kernels that seldom recur, and so add to the code.
constexpr size_t kMaxMembers = 6;
/// The search for tiles is exponential in the root's rank.
constexpr size_t kMaxRootAxes = 5;

namespace {

struct Candidate {
  SmallVector<Member, 0> members;
  Tiling tiling;
};

/// What differs between the CPU and GPUs.
struct Policy {
  std::function<std::optional<Tiling>(Members)> chooseTiling;
  /// Whether a member may be one of which each tile needs all.
  bool takesWholeMembers;
};

/// The best groups among the first so many nests of a block.
struct Choice {
  double gain = 0;
  /// The group that ends at the last of those nests, if any, and how many nests come before it.
  std::optional<Candidate> last;
  size_t before = 0;
};

} // namespace

/// Winograd's algorithm has a better use for whole images than a group has for the cache.
static bool staysWhole(prim::Nest nest) { return hasDeepWindow(nest); }

/// What `reader` needs along the axis that it reads at `index`.
static Span spanRead(const Member &reader, const Index &index, Region &region) {
  std::optional<Affine> affine = Affine::of(index, region);
  if (!affine)
    return {};
  Span span{.offset = affine->offset};
  Shape extents = allExtents(reader.nest);
  for (auto [axis, step] : llvm::enumerate(affine->steps)) {
    if (step == 0)
      continue;
    if (axis < reader.spans.size()) {
      const Span &own = reader.spans[axis];
      if (span.axis || !own.axis || step < 0)
        return {};
      span = {own.axis, own.stride * step, span.offset + own.offset * step, own.reach * step};
    } else if (std::optional<int64_t> taps = extents[axis].constant(); taps && *taps > 0) {
      span.offset += std::min<int64_t>(step, 0) * (*taps - 1);
      span.reach += std::abs(step) * (*taps - 1);
    } else {
      return {};
    }
  }
  return span;
}

static Span unite(const Span &a, const Span &b) {
  std::optional<int64_t> apart = (b.offset - a.offset).constant();
  if (a.axis != b.axis || a.stride != b.stride || !apart)
    return {};
  int64_t lead = std::min<int64_t>(*apart, 0);
  return {a.axis, a.stride, a.offset + lead, std::max(a.reach, *apart + b.reach) - lead};
}

/// `nest` as a further member, unless it cannot wait until the root runs.
static std::optional<Member> asMember(prim::Nest nest, Members members) {
  prim::Nest root = members.front().nest;
  // A tile may skip elements, and with them their checks.
  if (nest.getDest() || hasChecks(nest) || staysWhole(nest) || readsOverwritten(nest, root))
    return std::nullopt;
  Member member{nest, {}, false, 0};
  SmallPtrSet<Operation *, 4> readers;
  for (OpOperand *use : prim::usesThroughReshapes(nest->getResult(0))) {
    if (readsPanels(use->getOwner()))
      return std::nullopt;
    auto read = dyn_cast<prim::ReadOp>(use->getOwner());
    const Member *reader = llvm::find_if(
        members, [&](const Member &other) { return other.nest == use->getOwner()->getParentOp(); });
    if (reader == members.end()) {
      if (!root->isBeforeInBlock(root->getBlock()->findAncestorOpInBlock(*use->getOwner())))
        return std::nullopt;
      member.isResult = true;
      continue;
    }
    member.spans.resize(nest.getExtents().size());
    Shape indices = indicesUnderReshapes(read);
    for (auto [span, index] : llvm::zip_equal(member.spans, indices)) {
      Span needed = spanRead(*reader, index, *read->getParentRegion());
      span = readers.empty() ? needed : unite(span, needed);
    }
    readers.insert(reader->nest);
  }
  member.readers = readers.size();
  return member;
}

/// The latest nest that a member reads, and that can join them.
static std::optional<Member> nextMember(Members members, const Policy &policy) {
  prim::Nest earliest = members.back().nest;
  SetVector<Operation *> sources;
  for (const Member &member : members)
    for (prim::ReadOp read : readsIn(member.nest))
      if (auto source = prim::withoutReshapes(read.getSource()).getDefiningOp<prim::Nest>();
          source && source->getBlock() == earliest->getBlock() && source->isBeforeInBlock(earliest))
        sources.insert(source);
  SmallVector<Operation *> latestFirst = sources.takeVector();
  llvm::sort(latestFirst, [](Operation *a, Operation *b) { return b->isBeforeInBlock(a); });
  for (Operation *source : latestFirst)
    if (std::optional<Member> member = asMember(cast<prim::Nest>(source), members);
        member && (policy.takesWholeMembers ||
                   llvm::any_of(member->spans, [](const Span &span) { return span.axis; })))
      return member;
  return std::nullopt;
}

static SmallVector<Candidate, 0> candidatesEndingAt(prim::Nest root, const Policy &policy) {
  SmallVector<Candidate, 0> candidates;
  if (root.getExtents().size() > kMaxRootAxes || staysWhole(root))
    return candidates;
  SmallVector<Member, 0> members{{root, {}, true, 0}};
  for (size_t axis = 0; axis < root.getExtents().size(); ++axis)
    members.front().spans.push_back({axis});
  while (members.size() < kMaxMembers) {
    std::optional<Member> next = nextMember(members, policy);
    if (!next)
      break;
    members.push_back(*next);
    if (std::optional<Tiling> tiling = policy.chooseTiling(members))
      candidates.push_back({members, *tiling});
  }
  return candidates;
}

static void groupIn(Block &block, const Policy &policy) {
  DenseMap<Operation *, size_t> numbers;
  std::vector<Choice> best(1);
  for (auto [number, root] : llvm::enumerate(block.getOps<prim::Nest>())) {
    numbers[root] = number;
    Choice choice{best.back().gain, std::nullopt, number};
    for (Candidate &candidate : candidatesEndingAt(root, policy)) {
      size_t before = numbers[candidate.members.back().nest];
      if (double gain = best[before].gain + candidate.tiling.gain; gain > choice.gain)
        choice = {gain, std::move(candidate), before};
    }
    best.push_back(std::move(choice));
  }
  for (size_t count = best.size() - 1; count > 0; count = best[count].before)
    if (const std::optional<Candidate> &group = best[count].last)
      buildGroup(group->members, group->tiling);
}

static LogicalResult groupNests(ModuleOp module, const Policy &policy) {
  for (Block *block : blocksWithNests(module))
    groupIn(*block, policy);
  return success();
}

static LogicalResult groupRows(ModuleOp module) { return groupNests(module, {chooseRows, true}); }

std::unique_ptr<Pass> tfaot::createGroupNests(int64_t cacheBytes) {
  auto choose = [=](Members members) { return chooseTiles(members, cacheBytes); };
  return modulePass<groupNests>("group-nests", "Tile and fuse runs of nests, through the cache",
                                Policy{choose, false});
}

std::unique_ptr<Pass> tfaot::createGroupRows() {
  return modulePass<groupRows>("group-rows",
                               "Fuse reductions of rows with their users, through shared memory");
}
