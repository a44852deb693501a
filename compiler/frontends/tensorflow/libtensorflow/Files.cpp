#include "compiler/frontends/tensorflow/libtensorflow/Files.h"

#include "compiler/frontends/Errors.h"
#include "runtime/abi/Checksum.h"

#include "llvm/Support/MemoryBuffer.h"

#include <google/protobuf/unknown_field_set.h>

using namespace llvm;

namespace tfaot::importer {

static uint64_t checksumOf(const MemoryBuffer &file) {
  return runtime::checksum(file.getBufferStart(), file.getBufferSize());
}

/// The application gets these very bytes, with all the fields that tfaot does not know.
static std::optional<manifest::Segment> findMetaGraph(StringRef file, const Model &model) {
  google::protobuf::UnknownFieldSet fields;
  fields.ParseFromArray(file.data(), static_cast<int>(file.size()));
  for (int number : seq(fields.field_count())) {
    const google::protobuf::UnknownField &field = fields.field(number);
    if (field.number() != proto::SavedModel::kMetaGraphsFieldNumber ||
        field.type() != google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED)
      continue;
    const std::string &bytes = field.length_delimited();
    if (proto::MetaGraphDef meta;
        meta.ParseFromString(bytes) &&
        equal(meta.meta_info_def().tags(), model.meta.meta_info_def().tags()))
      return manifest::Segment(file.find(bytes), bytes.size());
  }
  return std::nullopt;
}

Error describeFiles(const Model &model, manifest::OriginalT &original) {
  auto file = MemoryBuffer::getFile(model.file);
  if (!file)
    return refuse("cannot read {0}: {1}", quote(model.file), file.getError().message());
  original.checksum = checksumOf(**file);
  if (model.kind != Model::Kind::SavedModel)
    return Error::success();

  std::optional<manifest::Segment> place = findMetaGraph((*file)->getBuffer(), model);
  if (!place)
    return refuse("{0} changed while it was compiled", quote(model.file));
  auto &saved = original.saved_model = std::make_unique<manifest::SavedModelT>();
  saved->meta_graph = std::make_unique<manifest::Segment>(*place);
  append_range(saved->tags, model.meta.meta_info_def().tags());
  if (auto index = MemoryBuffer::getFile(model.checkpoint + ".index")) {
    saved->has_variables = true;
    saved->index_checksum = checksumOf(**index);
  }
  return Error::success();
}

} // namespace tfaot::importer
