#include "targets/kernel/ShuffledLoad.h"

#include "targets/math/Vectors.h"

using namespace mlir;
using namespace tfaot;

std::optional<ShuffledLoad> ShuffledLoad::of(ArrayRef<int64_t> distances) {
  int64_t lanes = std::ssize(distances);
  SmallVector<int64_t> sorted(distances);
  llvm::sort(sorted);
  ShuffledLoad load;
  load.distances.assign(distances);
  load.width = std::min<int64_t>(llvm::bit_floor<uint64_t>(lanes),
                                 llvm::bit_floor<uint64_t>(sorted.back() - sorted.front() + 1));
  for (int64_t distance : sorted)
    if (load.starts.empty() || distance >= load.starts.back() + load.width)
      load.starts.push_back(std::min(distance, sorted.back() + 1 - load.width));
  return 2 * std::ssize(load.starts) <= lanes ? std::optional(load) : std::nullopt;
}

Expr ShuffledLoad::emit(const Pointer &origin) const {
  int64_t lanes = std::ssize(distances);
  Expr result;
  for (int64_t start : starts) {
    auto isHere = [&](int64_t lane) {
      return distances[lane] >= start && distances[lane] < start + width;
    };
    Expr piece = (origin + start).load(width).splat(lanes);
    Expr placed = shuffle(piece, piece, lanes,
                          [&](int64_t lane) { return isHere(lane) ? distances[lane] - start : 0; });
    result = !result.exists() ? placed : shuffle(result, placed, lanes, [&](int64_t lane) {
      return isHere(lane) ? lanes + lane : lane;
    });
  }
  return result;
}
