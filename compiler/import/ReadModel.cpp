#include "compiler/import/ReadModel.h"

#include "compiler/import/Errors.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/text_format.h>

#include <limits>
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
    {0, "\x89HDF", "a Keras HDF5 file; load it in Keras and freeze it to a GraphDef"},
    {4, "TFL3", "a TensorFlow Lite model; pass the TensorFlow model that it was converted from"},
    {0, "\x93NUMPY", "a NumPy array; pass the model here, and arrays to the compiled program"},
    {0, "version https://git-lfs", "a Git LFS pointer; run 'git lfs pull' to get the model"},
    {0, "model_checkpoint_path:", "a list of checkpoints; pass a frozen GraphDef"},
    {0, "<!DOCTYPE", "a web page; download the raw file instead"},
    {0, "<html", "a web page; download the raw file instead"},
    {0, "\177ELF", "an executable; pass the model that it was compiled from"},
    {30, "metadata.json", "a .keras file; load it in Keras and freeze it to a GraphDef"},
    {0, "PK\x03\x04", kArchive},
    {0, "\x1f\x8b", kArchive},
    {0, "BZh", kArchive},
    {0, "\3757zXZ", kArchive},
    {0, "7z\xbc\xaf", kArchive},
    {0, "\x28\xb5\x2f\xfd", kArchive},
    {257, "ustar\0"sv, kArchive},
    {257, "ustar  \0"sv, kArchive},
};

/// The magic number of a LevelDB table.
constexpr StringLiteral kCheckpointIndexTrailer = "\x57\xfb\x80\x8b\x24\x75\x47\xdb";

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

Error parse(StringRef bytes, protobuf::Message &message) {
  if (isText(bytes))
    return parseText(bytes, message);
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return createStringError("its bytes do not decode");
  return Error::success();
}

/// Other messages may decode as a GraphDef, but not with a node that looks like one.
bool hasNodes(const proto::GraphDef &graph) {
  return any_of(graph.node(), [](const proto::NodeDef &node) {
    return !node.name().empty() && !node.op().empty() && none_of(node.op(), isControl);
  });
}

bool isMetaGraph(StringRef bytes) {
  proto::MetaGraphDef meta;
  return !errorToBool(parse(bytes, meta)) && hasNodes(meta.graph_def());
}

bool isSavedModel(StringRef bytes) {
  proto::SavedModel model;
  return !errorToBool(parse(bytes, model)) && !model.meta_graphs().empty() &&
         hasNodes(model.meta_graphs(0).graph_def());
}

/// ONNX has no magic number. It starts with the tag of its IR version, which is 3 or more, where a
/// SavedModel has the same tag and a 1.
bool isOnnx(StringRef bytes) {
  return bytes.size() > 2 && bytes[0] == '\x08' && bytes[1] >= 3 &&
         StringRef("\x12\x1a\x22\x28\x32\x3a").contains(bytes[2]);
}

Error refuseSavedModel(StringRef path) {
  return refuse("{0} is a SavedModel, which tfaot does not read yet; freeze it with TensorFlow's "
                "convert_variables_to_constants_v2 and pass the GraphDef",
                quote(path));
}

Error refuseFolder(StringRef path) {
  if (sys::fs::exists(path + "/saved_model.pb") || sys::fs::exists(path + "/saved_model.pbtxt"))
    return refuseSavedModel(path);
  return refuse("{0} is a folder with no saved_model.pb; pass the model's file", quote(path));
}

/// Says what a file that is no GraphDef is instead. `problem` is the parser's complaint, if any.
Error refuseContent(StringRef path, StringRef bytes, StringRef problem) {
  for (const ForeignFormat &format : kForeignFormats)
    if (bytes.ltrim("\r\n").substr(format.offset).starts_with_insensitive(format.magic))
      return refuse("{0} is {1}", quote(path), format.explanation);
  if (bytes.ends_with(kCheckpointIndexTrailer))
    return refuse("{0} is a checkpoint's index, which has no graph; pass a frozen GraphDef",
                  quote(path));
  if (isSavedModel(bytes))
    return refuseSavedModel(path);
  if (isMetaGraph(bytes))
    return refuse("{0} is a checkpoint's MetaGraph, which tfaot does not read yet; freeze it with "
                  "tf.compat.v1.graph_util.convert_variables_to_constants and pass the GraphDef",
                  quote(path));
  if (isOnnx(bytes))
    return refuse("{0} is an ONNX model; pass a TensorFlow GraphDef", quote(path));
  if (!problem.empty() && isText(bytes))
    return refuse("{0} is not a whole text GraphDef: {1}", quote(path), problem.rtrim('.'));
  if (!problem.empty() && bytes.starts_with("\n"))
    return refuse("{0} starts like a GraphDef but is truncated or damaged; copy or export it again",
                  quote(path));
  return refuse("{0} holds no TensorFlow graph; pass a frozen GraphDef (.pb or .pbtxt)",
                quote(path));
}

Expected<proto::GraphDef> readGraph(StringRef path, StringRef bytes) {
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
  proto::GraphDef graph;
  if (Error error = parse(bytes, graph))
    return refuseContent(path, bytes, toString(std::move(error)));
  if (!hasNodes(graph))
    return refuseContent(path, bytes, "");
  return graph;
}

} // namespace

Expected<proto::GraphDef> readModel(StringRef path) {
  if (sys::fs::is_directory(path))
    return refuseFolder(path);
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return refuse("cannot read {0}: {1}", quote(path), file.getError().message());
  return readGraph(path, (*file)->getBuffer());
}

} // namespace tfaot::importer
