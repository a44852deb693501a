// A checkpoint's index. Its shard is in this folder.

#include "compiler/frontends/tensorflow/checkpoint/Checkpoint.h"
#include "compiler/frontends/tensorflow/checkpoint/IndexTable.h"
#include "test/fuzz/Fuzzer.h"
#include "test/fuzz/Mutator.h"

#include <leveldb/env.h>
#include <leveldb/table_builder.h>

using namespace tfaot;
using namespace tfaot::fuzz;

using importer::IndexEntries;

static IndexEntries decodeTable(std::string_view bytes) {
  writeFile("table", bytes);
  return llvm::expectedToOptional(importer::readIndexTable("table")).value_or(IndexEntries());
}

static std::string encodeTable(const IndexEntries &rows) {
  leveldb::WritableFile *file = nullptr;
  std::remove("table");
  require(leveldb::Env::Default()->NewWritableFile("table", &file).ok());
  std::unique_ptr<leveldb::WritableFile> ownedFile(file);
  leveldb::TableBuilder builder({}, file);
  for (const auto &[key, value] : rows)
    builder.Add(key, value);
  require(builder.Finish().ok() && file->Close().ok());
  return (*llvm::MemoryBuffer::getFile("table"))->getBuffer().str();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  writeFile("model.index", asText(data, size));
  auto checkpoint = llvm::expectedToOptional(importer::Checkpoint::open("model"));
  if (!checkpoint)
    return 0;
  for (const char *key : {"whole", "sliced"})
    for (const char *slice : {"", "10 4 3,5:-", "10 4 -:1,2"})
      consumeError(checkpoint->read(key, slice, context).takeError());
  return 0;
}

/// The table has checksums, which a change of its bytes seldom gets past.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  Mutator mutator(seed);
  IndexEntries rows = mutator.oneIn(4) ? IndexEntries() : decodeTable(asText(data, size));
  if (rows.empty())
    return LLVMFuzzerMutate(data, size, room);
  auto &[key, value] = *std::next(rows.begin(), static_cast<int>(mutator.below(rows.size())));
  proto::BundleHeaderProto header;
  proto::BundleEntryProto entry;
  auto &row = key.empty() ? static_cast<google::protobuf::Message &>(header) : entry;
  row.ParseFromString(value);
  mutator.mutate(row);
  value = row.SerializeAsString();
  return replaceWith(encodeTable(rows), data, size, room);
}
