#include "compiler/frontends/tflite/format/Sparsity.h"

#include "compiler/frontends/Errors.h"

using namespace llvm;

namespace tfaot::tflite {
namespace {

struct Level {
  int64_t size;
  /// By how much a step in this level moves the row-major position.
  int64_t stride;
};

Error malformedSparsity() { return importer::refuse("has an impossible sparse layout"); }

template <typename Table>
std::vector<int64_t> widenedValues(const void *table) {
  std::vector<int64_t> values;
  if (table)
    append_range(values, itemsOf(static_cast<const Table *>(table)->values()));
  return values;
}

std::vector<int64_t> readIndices(schema::SparseIndexVector type, const void *table) {
  switch (type) {
  case schema::SparseIndexVector::Int32Vector:
    return widenedValues<schema::Int32Vector>(table);
  case schema::SparseIndexVector::Uint16Vector:
    return widenedValues<schema::Uint16Vector>(table);
  case schema::SparseIndexVector::Uint8Vector:
    return widenedValues<schema::Uint8Vector>(table);
  default:
    return {};
  }
}

/// In the order of the tensor's axes, and then of its blocks' axes.
Expected<SmallVector<Level>> describeLevels(ArrayRef<int64_t> shape, ArrayRef<int32_t> blockMap,
                                            ArrayRef<int32_t> order,
                                            ArrayRef<const schema::DimensionMetadata *> formats) {
  SmallVector<Level> levels(shape.size());
  int64_t stride = 1;
  for (size_t axis : reverse(seq(shape.size())))
    levels[axis] = {shape[axis], std::exchange(stride, stride * shape[axis])};
  for (int32_t axis : blockMap) {
    int64_t size = formats[find(order, levels.size()) - order.begin()]->dense_size();
    if (axis < 0 || axis >= std::ssize(shape) || size <= 0 || levels[axis].size % size != 0 ||
        size > levels[axis].size)
      return malformedSparsity();
    Level outer = levels[axis];
    levels[axis] = {outer.size / size, outer.stride * size};
    levels.push_back({size, outer.stride});
  }
  return levels;
}

/// Goes from the positions of one level's nodes to those of their children.
Expected<std::vector<int64_t>> descend(ArrayRef<int64_t> parents, const Level &level,
                                       const schema::DimensionMetadata &format) {
  std::vector<int64_t> children;
  if (format.format() == schema::DimensionType::DENSE) {
    for (int64_t parent : parents)
      for (int64_t index : seq(level.size))
        children.push_back(parent + index * level.stride);
    return children;
  }
  std::vector<int64_t> segments =
      readIndices(format.array_segments_type(), format.array_segments());
  std::vector<int64_t> indices = readIndices(format.array_indices_type(), format.array_indices());
  if (segments.size() <= parents.size() || !is_sorted(segments) || segments.front() != 0 ||
      segments.back() > std::ssize(indices))
    return malformedSparsity();
  for (auto [number, parent] : enumerate(parents)) {
    int64_t previous = -1;
    for (int64_t place : seq(segments[number], segments[number + 1])) {
      if (indices[place] <= std::exchange(previous, indices[place]) || previous >= level.size)
        return malformedSparsity();
      children.push_back(parent + indices[place] * level.stride);
    }
  }
  return children;
}

} // namespace

Expected<std::vector<int64_t>> locateStored(const schema::SparsityParameters &sparsity,
                                            ArrayRef<int64_t> shape) {
  std::vector<int32_t> order = itemsOf(sparsity.traversal_order());
  std::vector<int32_t> blockMap = itemsOf(sparsity.block_map());
  std::vector<const schema::DimensionMetadata *> formats = itemsOf(sparsity.dim_metadata());
  std::vector<int32_t> sorted = order;
  sort(sorted);
  if (formats.size() != order.size() || blockMap.size() > shape.size() ||
      !equal(sorted, seq(static_cast<int32_t>(shape.size() + blockMap.size()))))
    return malformedSparsity();
  Expected<SmallVector<Level>> levels = describeLevels(shape, blockMap, order, formats);
  if (!levels)
    return levels.takeError();
  std::vector<int64_t> positions{0};
  for (auto [number, format] : zip_equal(order, formats))
    if (Error error = descend(positions, (*levels)[number], *format).moveInto(positions))
      return error;
  return positions;
}

} // namespace tfaot::tflite
