// A group while it is being planned: its members, and the part of each that a tile needs. The tiles
// are those of the last member, the root.

#pragma once

#include "dialects/expr/Nests.h"

namespace tfaot {

/// The indices along one axis of a member that are needed for index `i` along the root's `axis`:
/// from `stride * i + offset` to `reach` further. Without an `axis`, all are needed.
struct Span {
  /// How many are needed for `count` neighbouring indices of the root.
  Index lengthFor(const Index &count) const { return (count - 1) * stride + reach + 1; }
  bool isIdentity() const { return stride == 1 && reach == 0 && offset.is(0); }

  std::optional<size_t> axis;
  int64_t stride = 1;
  Index offset;
  int64_t reach = 0;
};

struct Member {
  prim::Nest nest;
  llvm::SmallVector<Span, 4> spans;
  /// It is needed outside the group too.
  bool isResult;
  /// How many other members read it.
  int64_t readers;
};

/// The root, and then ever earlier nests.
using Members = llvm::ArrayRef<Member>;

struct Tiling {
  /// The size of a tile along the axis that `span` follows, unless that axis is left whole.
  std::optional<int64_t> along(const Span &span) const {
    return span.axis ? sizes[*span.axis] : std::nullopt;
  }

  /// For each axis of the root.
  llvm::SmallVector<std::optional<int64_t>, 4> sizes;
  /// What the group saves.
  double gain = 0;
};

/// The tiles that gain most on a CPU, if any gain at all. Each touches at most `cacheBytes`.
std::optional<Tiling> chooseTiles(Members members, int64_t cacheBytes);
/// The same on a GPU, where the gain is in launches.
std::optional<Tiling> chooseRows(Members members);

/// Replaces the members by their group.
void buildGroup(Members members, const Tiling &tiling);

} // namespace tfaot
