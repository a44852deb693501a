#include "compiler/frontends/tensorflow/ReadModel.h"

#include "compiler/frontends/tensorflow/Errors.h"
#include "compiler/frontends/tensorflow/IndexTable.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <fstream>
#include <limits>
#include <set>
#include <string_view>

using namespace llvm;
using namespace std::string_view_literals;
namespace protobuf = google::protobuf;

namespace tfaot::importer {
namespace {

/// Protobuf counts bytes in an int.
constexpr size_t kLargestFile = std::numeric_limits<int>::max();
/// The binary parser's own limit; the text parser has none, and recurses.
constexpr int kDeepestMessage = 100;
/// A binary graph has a control character, the tag of `op`, right after its first node's name.
constexpr size_t kSniffedBytes = 4096;

/// A kind of file that is mistaken for a model.
struct ForeignFormat {
  size_t offset;
  std::string_view magic;
  StringLiteral explanation;
};

constexpr StringLiteral kArchive = "an archive; unpack it and pass the model inside";
constexpr ForeignFormat kForeignFormats[] = {
    {0, "\x89HDF", "a Keras HDF5 file; load it in Keras and write a SavedModel with export()"},
    {4, "TFL3", "a TensorFlow Lite model; pass the TensorFlow model that it was converted from"},
    {0, "\x93NUMPY", "a NumPy array; pass the model here, and arrays to the compiled program"},
    {0, "version https://git-lfs", "a Git LFS pointer; run 'git lfs pull' to get the model"},
    {0, "model_checkpoint_path:", "a list of checkpoints; pass the .meta file of one of them"},
    {0, "<!DOCTYPE", "a web page; download the raw file instead"},
    {0, "<html", "a web page; download the raw file instead"},
    {0, "\177ELF", "an executable; pass the model that it was compiled from"},
    {30, "metadata.json", "a .keras file; load it in Keras and write a SavedModel with export()"},
    {0, "PK\x03\x04", kArchive},
    {0, "\x1f\x8b", kArchive},
    {0, "BZh", kArchive},
    {0, "\3757zXZ", kArchive},
    {0, "7z\xbc\xaf", kArchive},
    {0, "\x28\xb5\x2f\xfd", kArchive},
    {257, "ustar\0"sv, kArchive},
    {257, "ustar  \0"sv, kArchive},
};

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
  parser.SetRecursionLimit(kDeepestMessage);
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

/// ONNX has no magic number. It starts with the tag of its IR version, which is 3 or more, where a
/// SavedModel has the same tag and a 1.
bool isOnnx(StringRef bytes) {
  return bytes.size() > 2 && bytes[0] == '\x08' && bytes[1] >= 3 &&
         StringRef("\x12\x1a\x22\x28\x32\x3a").contains(bytes[2]);
}

/// Says what a file that is no model is instead. `problem` is the parser's complaint, if any.
Error refuseContent(StringRef path, StringRef bytes, StringRef problem) {
  for (const ForeignFormat &format : kForeignFormats)
    if (bytes.ltrim("\r\n").substr(format.offset).starts_with_insensitive(format.magic))
      return refuse("{0} is {1}", quote(path), format.explanation);
  if (bytes.ends_with(kIndexTrailer))
    return refuse(
        "{0} is a checkpoint's index, which has no graph; pass the .meta file beside it, or the "
        "SavedModel that it is part of",
        quote(path));
  if (isOnnx(bytes))
    return refuse("{0} is an ONNX model; pass the TensorFlow model that it was converted from",
                  quote(path));
  if (!problem.empty() && isText(bytes))
    return refuse("{0} is not a whole text GraphDef: {1}", quote(path), problem.rtrim('.'));
  if (!problem.empty() && (bytes.starts_with("\n") || bytes.starts_with("\x08\x01\x12")))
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
  std::string problem;
  auto parses = [&](protobuf::Message &message) {
    std::string complaint = toString(parse(bytes, buffer, message));
    if (problem.empty())
      problem = complaint;
    return complaint.empty();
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
  StringRef bytes = (*file)->getBuffer();

  // Editors and shells on Windows write byte order marks and UTF-16.
  std::string converted;
  ArrayRef<char> raw(bytes.data(), bytes.size());
  if (hasUTF16ByteOrderMark(raw) && convertUTF16ToUTF8String(raw, converted))
    bytes = converted;
  bytes.consume_front("\xef\xbb\xbf");

  if (bytes.empty())
    return refuse("{0} is empty; copy or export the model again", quote(path));
  if (bytes.size() > kLargestFile)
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
