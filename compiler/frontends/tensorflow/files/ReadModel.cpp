#include "compiler/frontends/tensorflow/files/ReadModel.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/ForeignFormats.h"
#include "compiler/frontends/Text.h"
#include "compiler/frontends/tensorflow/checkpoint/IndexTable.h"
#include "compiler/frontends/tensorflow/files/ModelFiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <fstream>
#include <limits>
#include <set>

using namespace llvm;
namespace protobuf = google::protobuf;

namespace tfaot::importer {
namespace {

/// Protobuf counts bytes in an int.
constexpr size_t kMaxFileBytes = std::numeric_limits<int>::max();
/// The binary parser's own limit; the text parser has none, and recurses.
constexpr int kMaxMessageDepth = 100;
/// A binary graph has a control character, the tag of `op`, right after its first node's name.
constexpr size_t kSniffedBytes = 4096;

class FirstError : public protobuf::io::ErrorCollector {
public:
  void AddError(int line, int column, const std::string &text) override {
    if (message.empty())
      message = formatv("line {0}, column {1}: {2}", line + 1, column + 1, text);
  }

  std::string message;
};

bool isControl(char c) { return isASCII(c) && !isPrint(c); }

bool isText(StringRef bytes) {
  return none_of(bytes.take_front(kSniffedBytes),
                 [](char c) { return isControl(c) && !isSpace(c); });
}

Error parseText(StringRef text, protobuf::Message &message) {
  FirstError error;
  protobuf::TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  parser.SetRecursionLimit(kMaxMessageDepth);
  parser.RecordErrorsTo(&error);
  protobuf::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  return parser.Parse(&stream, &message) ? Error::success() : createStringError(error.message);
}

bool parseBinary(const MemoryBuffer &file, protobuf::Message &message) {
  if (file.getBufferKind() != MemoryBuffer::MemoryBuffer_MMap)
    return message.ParseFromArray(file.getBufferStart(), static_cast<int>(file.getBufferSize()));
  // Touching the mapping would keep the weights in memory twice.
  std::ifstream stream(file.getBufferIdentifier().str(), std::ios::binary);
  return message.ParseFromIstream(&stream);
}

Error parse(StringRef bytes, const MemoryBuffer &file, protobuf::Message &message) {
  if (isText(bytes))
    return parseText(bytes, message);
  if (!parseBinary(file, message))
    return createStringError("its bytes do not decode");
  return Error::success();
}

/// Other messages may decode as a GraphDef, but not with a node that looks like one.
bool hasNodes(const proto::GraphDef &graph) {
  return any_of(graph.node(), [](const proto::NodeDef &node) {
    return !node.name().empty() && !node.op().empty() && none_of(node.op(), isControl);
  });
}

/// Says what a file that is no model is instead. `problem` is the parser's first error.
Error refuseContent(StringRef path, StringRef bytes, const std::optional<std::string> &problem) {
  if (std::optional<StringRef> format = identifyForeignFormat(bytes))
    return refuse("{0} is {1}", quote(path), *format);
  if (bytes.ends_with(kIndexTrailer))
    return refuse(
        "{0} is a checkpoint's index, which has no graph; pass the .meta file beside it, or the "
        "SavedModel that it is part of",
        quote(path));
  if (problem && isText(bytes))
    return refuse("{0} is not a whole text GraphDef: {1}", quote(path),
                  StringRef(*problem).rtrim('.'));
  if (problem && startsLikeBinaryModel(bytes))
    return refuse("{0} starts like a model but is truncated or damaged; copy or export it again",
                  quote(path));
  return refuse("{0} holds no TensorFlow graph; pass a SavedModel, a .meta file or a GraphDef",
                quote(path));
}

Expected<proto::MetaGraphDef> chooseMetaGraph(proto::SavedModel &file, ArrayRef<std::string> tags) {
  if (tags.empty() && file.meta_graphs_size() == 1)
    return std::move(*file.mutable_meta_graphs(0));
  std::set<std::string> wanted(tags.begin(), tags.end());
  if (wanted.empty())
    wanted = {"serve"};
  std::vector<std::string> choices;
  for (proto::MetaGraphDef &meta : *file.mutable_meta_graphs()) {
    const auto &own = meta.meta_info_def().tags();
    if (std::set(own.begin(), own.end()) == wanted)
      return std::move(meta);
    choices.push_back(join(own, ","));
  }
  return refuse("the SavedModel has no graph tagged {0}; choose with --tags among {1}",
                quote(join(wanted, ",")), quoteAll(choices));
}

Expected<Model> parseModel(StringRef path, StringRef bytes, const MemoryBuffer &buffer,
                           ArrayRef<std::string> tags) {
  auto makeModel = [&, file = path.str()](Model::Kind kind, proto::MetaGraphDef meta,
                                          StringRef checkpoint) {
    proto::FunctionDefLibrary library = std::move(*meta.mutable_graph_def()->mutable_library());
    return Model{std::move(meta), std::move(library), checkpoint.str(), kind, file, isText(bytes)};
  };
  std::optional<std::string> problem;
  auto parses = [&](protobuf::Message &message) {
    Error error = parse(bytes, buffer, message);
    if (!error)
      return true;
    problem = problem.value_or(toString(std::move(error)));
    return false;
  };
  if (proto::MetaGraphDef meta; parses(*meta.mutable_graph_def()) && hasNodes(meta.graph_def()))
    return makeModel(Model::Kind::GraphDef, std::move(meta), "");
  if (proto::MetaGraphDef meta; parses(meta) && hasNodes(meta.graph_def())) {
    path.consume_back(".meta");
    return makeModel(Model::Kind::MetaGraph, std::move(meta), path);
  }
  if (proto::SavedModel file;
      parses(file) && !file.meta_graphs().empty() && hasNodes(file.meta_graphs(0).graph_def())) {
    Expected<proto::MetaGraphDef> meta = chooseMetaGraph(file, tags);
    if (!meta)
      return meta.takeError();
    SmallString<0> checkpoint = sys::path::parent_path(path);
    sys::path::append(checkpoint, "variables", "variables");
    return makeModel(Model::Kind::SavedModel, std::move(*meta), checkpoint);
  }
  return refuseContent(path, bytes, problem);
}

Expected<Model> readFile(StringRef path, ArrayRef<std::string> tags) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return refuse("cannot read {0}: {1}", quote(path), file.getError().message());
  std::string converted;
  StringRef bytes = decodeText((*file)->getBuffer(), converted);
  if (bytes.empty())
    return refuse("{0} is empty; copy or export the model again", quote(path));
  if (bytes.size() > kMaxFileBytes)
    return refuse("{0} is larger than 2 GiB, which no GraphDef can be", quote(path));
  return parseModel(path, bytes, **file, tags);
}

Expected<Model> readFolder(StringRef path, ArrayRef<std::string> tags) {
  for (StringRef name : {"saved_model.pb", "saved_model.pbtxt"}) {
    SmallString<0> file = path;
    sys::path::append(file, name);
    if (sys::fs::exists(file))
      return readFile(file, tags);
  }
  return refuse("{0} is a folder with no saved_model.pb; pass the model's file", quote(path));
}

} // namespace

Expected<Model> readModel(StringRef path, const ImportOptions &options) {
  Expected<Model> model =
      sys::fs::is_directory(path) ? readFolder(path, options.tags) : readFile(path, options.tags);
  if (model && !options.checkpoint.empty()) {
    StringRef prefix = options.checkpoint;
    prefix.consume_back(".index");
    model->checkpoint = prefix;
  }
  return model;
}

} // namespace tfaot::importer
