#include "compiler/generate/Weights.h"

#include "dialects/expr/Index.h"
#include "dialects/host/Host.h"
#include "dialects/support/Elements.h"

#include <map>

using namespace mlir;
using namespace tfaot;

/// Each signature has its own copy of a weight, so they are told apart by their bytes.
WeightPlaces tfaot::layOutWeights(ArrayRef<ModuleOp> plans, PackageContents &contents) {
  WeightPlaces places;
  DenseMap<StringRef, WeightPlace> stored;
  std::vector<manifest::Segment> &segments = contents.manifest.weights;
  uint64_t end = 0;
  for (ModuleOp plan : plans) {
    plan.walk([&](host::WeightsOp op) {
      if (places.contains(op.getValue()))
        return;
      ArrayRef<char> bytes = storedBytes(op.getValue());
      auto [found, isNew] = stored.try_emplace(StringRef(bytes.data(), bytes.size()));
      if (!isNew) {
        places[op.getValue()] = found->second;
        return;
      }
      uint64_t start = llvm::alignTo(end, host::kBufferAlignment);
      end = start + bytes.size();
      if (segments.empty() || end - segments.back().offset() > host::kGpuSegmentBytes)
        segments.emplace_back(start, 0);
      uint64_t base = segments.back().offset();
      segments.back() = {base, end - base};
      found->second = {std::ssize(segments) - 1, static_cast<int64_t>(start - base)};
      places[op.getValue()] = found->second;
      contents.weights.push_back({start, bytes});
    });
  }
  return places;
}

/// Whether each launch that takes a weight moves far fewer bytes than it has, with dynamic sizes
/// of 1.
static bool isBarelyRead(host::WeightsOp op) {
  constexpr int64_t kMinRatio = 8;
  int64_t limit = std::ssize(storedBytes(op.getValue())) / kMinRatio;
  return llvm::all_of(op->getUsers(), [&](Operation *user) {
    auto launch = dyn_cast<host::LaunchOp>(user);
    auto one = [](Value leaf) {
      return leaf.getDefiningOp<host::DimOp>() ? std::optional<Index>(1) : std::nullopt;
    };
    return launch && Index::of(launch.getBytes(), one).constant().value_or(limit) < limit;
  });
}

void tfaot::listLookupTables(ModuleOp plan, const WeightPlaces &places,
                             manifest::ManifestT &manifest) {
  // A smaller one shares its huge pages with its neighbours.
  constexpr size_t kMinBytes = 4 << 20;
  std::map<uint64_t, uint64_t> tables;
  DenseSet<uint64_t> readWhole;
  plan.walk([&](host::WeightsOp op) {
    size_t bytes = storedBytes(op.getValue()).size();
    if (bytes < kMinBytes)
      return;
    WeightPlace place = places.at(op.getValue());
    uint64_t start = manifest.weights[place.segment].offset() + place.offset;
    tables[start] = bytes;
    if (!isBarelyRead(op))
      readWhole.insert(start);
  });
  for (auto [start, bytes] : tables)
    if (!readWhole.contains(start))
      manifest.lookup_tables.emplace_back(start, bytes);
}
