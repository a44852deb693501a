#include "test/import/Harness.h"

#include "llvm/Support/FileSystem.h"

using namespace std::string_literals;
using testing::HasSubstr;

namespace tfaot::test {
namespace {

/// A length-delimited field of a binary message, of less than 128 bytes.
std::string field(int number, const std::string &bytes) {
  return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

std::string binaryGraph(const std::string &name = "y") {
  return field(1, field(1, name) + field(2, "Op"));
}

std::string utf16(const std::string &text) {
  std::string wide = "\xff\xfe";
  for (char c : text)
    wide += {c, '\0'};
  return wide;
}

TEST(Files, GraphsAreToldByContent) {
  std::string y = "y = Op(); yield y as y.";
  std::string meta = field(1, field(5, "1.15")) + field(2, binaryGraph());
  std::string textMeta = "graph_def {" + node("y", "Op") + "}";
  expectImports({
      {"SavedModel", "\x08\x01" + field(2, meta), {}, y},
      {"text SavedModel", "meta_graphs {" + textMeta + "}", {}, y},
      {"MetaGraph", meta, {}, y},
      {"text MetaGraph", textMeta, {}, y},
      {"binary", binaryGraph(), {}, y},
      {"text", node("y", "Op"), {}, y},
      {"text that starts like binary", "\n" + node("y", "Op"), {}, y},
      {"BOM and CRLF", "\xef\xbb\xbf# note\r\nnode {\r\nname: 'y'\r\nop: 'Op'\r\n}\r\n", {}, y},
      {"UTF-16", utf16(node("y", "Op")), {}, y},
      {"unknown fields",
       node("y", "Op", "", "device: '/gpu:0' experimental_type { type_id: TFT_ANY args {} }") +
           "library { function { n: [1, -2.5] } }",
       {},
       y},
      {"a name that is not UTF-8", binaryGraph("\xff\xfe"), {}, "\xff\xfe = Op()"},
  });
}

TEST(Files, OtherFilesAreNamed) {
  expectRefusals({
      {"empty", "", {}, "is empty"},
      {"truncated", binaryGraph().substr(0, 7), {}, "truncated or damaged"},
      {"truncated text", "node {\n name: 'y'", {}, "line 2"},
      {"prose", "Dear reader, hello.", {}, "not a whole text GraphDef"},
      {"another message", "layer { name: 'y' }", {}, "holds no TensorFlow graph"},
      {"truncated SavedModel", "\x08\x01" + field(2, binaryGraph()).substr(0, 7), {}, "truncated"},
      {"checkpoint", "\0\x57\xfb\x80\x8b\x24\x75\x47\xdb"s, {}, "checkpoint's index"},
      {"HDF5", "\x89HDF\r\n\x1a\n", {}, "Keras HDF5"},
      {"Keras", "PK\x03\x04" + std::string(26, '\0') + "metadata.json", {}, ".keras file"},
      {"zip", "PK\x03\x04\x14", {}, "archive"},
      {"gzip", "\x1f\x8b\x08", {}, "archive"},
      {"tar", std::string(257, 'a') + "ustar\0"s, {}, "archive"},
      {"Lite", "\x1c\0\0\0TFL3"s, {}, "TensorFlow Lite"},
      {"ONNX", "\x08\x07" + field(2, "pytorch"), {}, "ONNX"},
      {"NumPy", "\x93NUMPY\x01", {}, "NumPy"},
      {"LFS", "version https://git-lfs.github.com/spec/v1\n", {}, "git lfs pull"},
  });
}

TEST(Files, PathsThatAreNoFileAreRefused) {
  llvm::SmallString<0> path;
  ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("model", path));
  std::string inside = std::string(path) + "/saved_model.pb";
  EXPECT_THAT(importPath(inside), HasSubstr("cannot read"));
  EXPECT_THAT(importPath(path), HasSubstr("folder with no saved_model.pb"));
  std::error_code error;
  llvm::raw_fd_ostream(inside, error).close();
  EXPECT_THAT(importPath(path), HasSubstr("saved_model.pb' is empty"));
  EXPECT_FALSE(llvm::sys::fs::remove_directories(path));
}

} // namespace
} // namespace tfaot::test
