#include "compiler/frontends/tensorflow/checkpoint/IndexTable.h"

#include "compiler/frontends/tensorflow/checkpoint/Crc32c.h"

#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"

#include <snappy.h>

using namespace llvm;

namespace tfaot::importer {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

/// Gives zeros and empty strings once it has run past the end.
class FieldReader {
public:
  explicit FieldReader(StringRef bytes) : data(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8) {}
  ~FieldReader() { consumeError(cursor.takeError()); }

  uint64_t number() { return data.getULEB128(cursor); }
  StringRef take(uint64_t size) { return data.getBytes(cursor, size); }
  bool isValid() { return static_cast<bool>(cursor); }
  bool atEnd() const { return data.eof(cursor); }

private:
  DataExtractor data;
  DataExtractor::Cursor cursor{0};
};

/// A key shares its start with the one before. Places to search from, and their count, come last.
std::optional<Entries> decodeEntries(StringRef block) {
  constexpr uint64_t kWord = 4, kMaxKeyBytes = 1 << 16;
  if (block.size() < kWord)
    return std::nullopt;
  uint64_t tail = kWord * (support::endian::read32le(block.end() - kWord) + uint64_t{1});
  if (tail > block.size())
    return std::nullopt;
  Entries entries;
  std::string key;
  for (FieldReader fields(block.drop_back(tail)); !fields.atEnd();) {
    uint64_t shared = fields.number(), own = fields.number(), valueBytes = fields.number();
    key = key.substr(0, shared) + fields.take(own).str();
    entries.emplace_back(key, fields.take(valueBytes));
    if (!fields.isValid() || key.size() != shared + own || key.size() > kMaxKeyBytes)
      return std::nullopt;
  }
  return entries;
}

/// The block whose offset and size come next in `handle`. Its compression and checksum follow it.
std::optional<Entries> readBlock(StringRef file, FieldReader &handle) {
  constexpr char kPlain = 0, kSnappy = 1;
  constexpr size_t kTrailerBytes = 5;
  uint64_t offset = handle.number(), size = handle.number();
  StringRef block = file.substr(offset, size), trailer = file.substr(offset).substr(size);
  if (!handle.isValid() || trailer.size() < kTrailerBytes ||
      storedChecksum(file.substr(offset, size + 1)) !=
          support::endian::read32le(trailer.data() + 1))
    return std::nullopt;
  if (trailer.front() == kPlain)
    return decodeEntries(block);
  std::string unpacked;
  if (trailer.front() != kSnappy || !snappy::IsValidCompressedBuffer(block.begin(), block.size()) ||
      !snappy::Uncompress(block.begin(), block.size(), &unpacked))
    return std::nullopt;
  return decodeEntries(unpacked);
}

} // namespace

Expected<IndexEntries> readIndexTable(const std::string &path) {
  constexpr size_t kFooterBytes = 48;
  auto buffer = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return errorCodeToError(buffer.getError());
  StringRef file = (*buffer)->getBuffer();
  if (!file.ends_with(kIndexTrailer))
    return createStringError("it does not end as an index does");

  // The first block that the footer names has nothing of TensorFlow's. The second lists the rest.
  FieldReader footer(file.take_back(kFooterBytes));
  readBlock(file, footer);
  std::optional<Entries> blocks = readBlock(file, footer);
  if (!blocks)
    return createStringError("its list of blocks fails its checksum");
  IndexEntries table;
  for (const auto &[lastKey, place] : *blocks) {
    FieldReader handle(place);
    std::optional<Entries> entries = readBlock(file, handle);
    if (!entries)
      return createStringError("a block fails its checksum");
    for (auto &entry : *entries)
      if (!table.insert(std::move(entry)).second)
        return createStringError("it has a key twice");
  }
  return table;
}

} // namespace tfaot::importer
