#include "compiler/frontends/tensorflow/checkpoint/Checkpoint.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/checkpoint/Crc32c.h"
#include "compiler/frontends/tensorflow/checkpoint/IndexTable.h"
#include "compiler/frontends/tensorflow/checkpoint/Slices.h"
#include "compiler/frontends/tensorflow/proto/Types.h"
#include "dialects/support/Elements.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

/// Lists what lies beside the checkpoint that was expected.
Error refusePrefix(StringRef prefix) {
  StringRef folder = sys::path::parent_path(prefix);
  std::vector<std::string> others;
  std::error_code error;
  for (sys::fs::directory_iterator file(folder.empty() ? "." : folder, error), end;
       !error && file != end; file.increment(error))
    if (StringRef path = file->path(); path.consume_back(".index"))
      others.push_back(path.str());
  std::string index = quote((prefix + ".index").str());
  if (!others.empty())
    return refuse("there is no {0}; choose with --checkpoint among {1}", index, quoteAll(others));
  return refuse("there is no {0}; copy it there, or give --checkpoint. A checkpoint that is a "
                "single file must be restored and saved again by TensorFlow 1.0 or later",
                index);
}

/// Nothing if the shape is dynamic, or its size in bytes overflows.
Shape storedShape(const proto::BundleEntryProto &entry, int64_t elementBytes) {
  Shape shape = readShape(entry.shape());
  int64_t bytes = elementBytes;
  for (int64_t size : shape.value_or(std::vector<int64_t>()))
    if (size == kDynamicDim || MulOverflow(bytes, std::max<int64_t>(size, 1), bytes))
      return std::nullopt;
  return shape;
}

/// A stored part of a tensor.
struct Piece {
  std::string key;
  Box box;
};

/// The pieces that make up `wanted`, or nothing if they do not cover it exactly once.
std::optional<std::vector<Piece>> findPieces(StringRef key, const proto::BundleEntryProto &entry,
                                             ArrayRef<int64_t> dims, const Box &wanted) {
  if (entry.slices().empty())
    return std::vector<Piece>{{key.str(), Box::whole(dims)}};
  std::vector<Piece> pieces;
  int64_t covered = 0;
  for (const proto::TensorSliceProto &slice : entry.slices()) {
    std::optional<Box> box = Box::of(slice, dims);
    if (!box)
      return std::nullopt;
    Box shared = box->intersect(wanted);
    if (shared.count() == 0)
      continue;
    if (any_of(pieces, [&](const Piece &other) { return other.box.intersect(shared).count() > 0; }))
      return std::nullopt;
    covered += shared.count();
    pieces.push_back({sliceKey(key, slice), *box});
  }
  return covered == wanted.count() ? std::optional(pieces) : std::nullopt;
}

} // namespace

Expected<Checkpoint> Checkpoint::open(StringRef prefix) {
  Checkpoint checkpoint;
  checkpoint.prefix = prefix;
  if (!sys::fs::is_regular_file(prefix + ".index"))
    return refusePrefix(prefix);
  IndexEntries table;
  if (Error error = readIndexTable(checkpoint.prefix + ".index").moveInto(table))
    return checkpoint.refuseIndex(toString(std::move(error)));

  proto::BundleHeaderProto header;
  if (!header.ParseFromString(table[""]) || header.num_shards() <= 0)
    return checkpoint.refuseIndex("it has no header");
  if (header.endianness() != 0)
    return refuse("the checkpoint {0} is big-endian; save it on a little-endian machine",
                  quote(prefix));
  checkpoint.shardCount = header.num_shards();
  table.erase("");
  for (const auto &[key, value] : table)
    if (!checkpoint.entries[key].ParseFromString(value))
      return checkpoint.refuseIndex("an entry does not decode");
  return checkpoint;
}

Expected<proto::TensorProto> Checkpoint::read(StringRef key, StringRef slice,
                                              mlir::MLIRContext &context) const {
  auto found = entries.find(key);
  if (found == entries.end())
    return refuse("the checkpoint {0} has no tensor {1}; give the model's own with --checkpoint",
                  quote(prefix), quote(key));
  const proto::BundleEntryProto &entry = found->second;
  Expected<DType> dtype = readDType(entry.dtype());
  if (!dtype)
    return dtype.takeError();
  mlir::Type element = storageType(*dtype, &context);
  if (!element)
    return refuse("variables of type {0} are not supported", stringifyDType(*dtype));
  int64_t elementBytes = bytesPerElement(element);
  Shape dims = storedShape(entry, elementBytes);
  if (!dims)
    return refuseIndex("a tensor has an impossible shape");
  std::optional<Box> wanted = slice.empty() ? Box::whole(*dims) : Box::parse(slice, *dims);
  if (!wanted)
    return refuse("the checkpoint's {0} has shape {1}, and so no slice {2}", quote(key),
                  formatShape(*dims), quote(slice));
  std::optional<std::vector<Piece>> pieces = findPieces(key, entry, *dims, *wanted);
  if (!pieces)
    return refuseIndex("a tensor's slices do not add up");

  proto::TensorProto tensor;
  tensor.set_dtype(entry.dtype());
  writeShape(wanted->sizes, *tensor.mutable_tensor_shape());
  std::string &content = *tensor.mutable_tensor_content();
  for (const Piece &piece : *pieces) {
    auto bytes = readBytes(piece.key, piece.box.count() * elementBytes);
    if (!bytes)
      return bytes.takeError();
    // Allocated only once a shard has confirmed the size that the index gives.
    content.resize(wanted->count() * elementBytes);
    copyOverlap(piece.box, (*bytes)->getBufferStart(), *wanted, content.data(), elementBytes);
  }
  return tensor;
}

Expected<std::unique_ptr<MemoryBuffer>> Checkpoint::readBytes(StringRef key, int64_t size) const {
  proto::BundleEntryProto entry = entries.lookup(key);
  if (entry.size() != size || entry.offset() < 0 || entry.shard_id() < 0)
    return refuseIndex("a tensor's size does not fit its shape");
  std::string path = formatv("{0}.data-{1:D5}-of-{2:D5}", prefix, entry.shard_id(), shardCount);
  auto refuseShard = [&](StringRef problem) {
    return refuse("the shard {0} {1}; copy it again", quote(path), problem);
  };

  uint64_t fileSize = 0;
  if (!sys::fs::is_regular_file(path) || sys::fs::file_size(path, fileSize))
    return refuseShard("is missing");
  if (static_cast<uint64_t>(entry.offset()) + size > fileSize)
    return refuseShard("is truncated, or is a Git LFS pointer");
  auto bytes = MemoryBuffer::getFileSlice(path, size, entry.offset());
  if (!bytes)
    return refuseShard("cannot be read: " + bytes.getError().message());
  if (storedChecksum((*bytes)->getBuffer()) != entry.crc32c())
    return refuseShard("is damaged: a checksum does not match");
  return std::move(*bytes);
}

Error Checkpoint::refuseIndex(StringRef problem) const {
  return refuse("{0} is damaged ({1}); copy it again", quote(prefix + ".index"), problem);
}

uint64_t Checkpoint::fingerprint() const {
  // A sum, since the entries have no order.
  uint64_t sum = 0;
  for (const auto &[key, entry] : entries)
    sum += xxh3_64bits(key.str() + " " + std::to_string(entry.crc32c()));
  return sum;
}

} // namespace tfaot::importer
