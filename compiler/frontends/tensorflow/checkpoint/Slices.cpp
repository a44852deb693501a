#include "compiler/frontends/tensorflow/checkpoint/Slices.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

#include <cstring>

using namespace llvm;

namespace tfaot::importer {

Box Box::whole(ArrayRef<int64_t> dims) { return {std::vector<int64_t>(dims.size()), dims}; }

std::optional<Box> Box::of(const proto::TensorSliceProto &slice, ArrayRef<int64_t> dims) {
  if (slice.extent_size() != std::ssize(dims))
    return std::nullopt;
  Box box;
  for (auto [extent, dim] : zip_equal(slice.extent(), dims)) {
    int64_t size = extent.has_length() ? extent.length() : dim;
    if (extent.start() < 0 || size < 0 || size > dim - extent.start())
      return std::nullopt;
    box.starts.push_back(extent.start());
    box.sizes.push_back(size);
  }
  return box;
}

std::optional<Box> Box::parse(StringRef text, ArrayRef<int64_t> dims) {
  for (int64_t dim : dims)
    if (!text.consume_front(itostr(dim) + " "))
      return std::nullopt;
  proto::TensorSliceProto slice;
  for (StringRef range : split(text, ':')) {
    auto &extent = *slice.add_extent();
    if (range == "-")
      continue;
    int64_t start = 0;
    int64_t length = 0;
    if (range.consumeInteger(10, start) || !range.consume_front(",") ||
        range.getAsInteger(10, length))
      return std::nullopt;
    extent.set_start(start);
    extent.set_length(length);
  }
  return of(slice, dims);
}

int64_t Box::count() const { return product_of(sizes, int64_t{1}); }

Box Box::intersect(const Box &other) const {
  Box shared;
  for (size_t axis : seq(sizes.size())) {
    int64_t start = std::max(starts[axis], other.starts[axis]);
    int64_t end = std::min(starts[axis] + sizes[axis], other.starts[axis] + other.sizes[axis]);
    shared.starts.push_back(start);
    shared.sizes.push_back(std::max<int64_t>(end - start, 0));
  }
  return shared;
}

/// Where an element of `inner` lies in `outer`, both in row-major order.
static int64_t positionWithin(const Box &outer, const Box &inner, int64_t position) {
  int64_t offset = 0;
  int64_t stride = 1;
  for (size_t axis : reverse(seq(inner.sizes.size()))) {
    offset += (inner.starts[axis] + position % inner.sizes[axis] - outer.starts[axis]) * stride;
    position /= inner.sizes[axis];
    stride *= outer.sizes[axis];
  }
  return offset;
}

void copyOverlap(const Box &from, const char *source, const Box &to, char *target,
                 int64_t elementBytes) {
  Box shared = from.intersect(to);
  int64_t run = 1;
  for (size_t axis : reverse(seq(shared.sizes.size()))) {
    run *= shared.sizes[axis];
    if (shared.sizes[axis] != from.sizes[axis] || shared.sizes[axis] != to.sizes[axis])
      break;
  }
  for (int64_t position = 0, count = shared.count(); position < count; position += run)
    std::memcpy(target + positionWithin(to, shared, position) * elementBytes,
                source + positionWithin(from, shared, position) * elementBytes, run * elementBytes);
}

// Keys are in TensorFlow's ordered code, whose bytes sort as the values that they stand for.

static void appendBigEndian(std::string &key, const APInt &value, unsigned bytes) {
  for (unsigned byte : reverse(seq(bytes)))
    key += static_cast<char>(value.extractBitsAsZExtValue(8, 8 * byte));
}

/// The number of bytes, and then the bytes.
static void appendUnsigned(std::string &key, uint64_t number) {
  APInt value(64, number);
  unsigned bytes = divideCeil(value.getActiveBits(), 8);
  key += static_cast<char>(bytes);
  appendBigEndian(key, value, bytes);
}

/// Two's complement, with one leading bit flipped for each byte.
static void appendSigned(std::string &key, int64_t number) {
  APInt value(64, number, /*isSigned=*/true);
  unsigned bytes = divideCeil(value.getSignificantBits(), 7);
  appendBigEndian(key, value.sextOrTrunc(8 * bytes) ^ APInt::getHighBitsSet(8 * bytes, bytes),
                  bytes);
}

std::string sliceKey(StringRef name, const proto::TensorSliceProto &slice) {
  std::string key;
  appendUnsigned(key, 0);
  for (char c : name) {
    key += c;
    if (c == '\0' || c == '\xff')
      key += static_cast<char>(~c);
  }
  key += {'\0', '\1'};
  appendUnsigned(key, slice.extent_size());
  for (const auto &extent : slice.extent()) {
    appendSigned(key, extent.start());
    appendSigned(key, extent.has_length() ? extent.length() : -1);
  }
  return key;
}

} // namespace tfaot::importer
