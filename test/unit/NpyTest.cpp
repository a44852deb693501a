#include "runtime/main/formats/Npy.h"

#include "test/unit/Scratch.h"

#include <gmock/gmock.h>

namespace tfaot::runtime {
namespace {

using namespace std::string_literals;
using test::bytesOf;
using test::npy;
using testing::ElementsAre;
using testing::HasSubstr;

class Npy : public testing::Test {
protected:
  /// Returns the elements, or the error.
  std::string read(const std::string &file) {
    tensor = OwnedTensor();
    Error error;
    if (!readNpy(file, nullptr, "a.npy", tensor, error))
      return error.data();
    return {tensor.bytes.begin(), tensor.bytes.end()};
  }

  std::vector<int64_t> shape() const { return {tensor.shape.begin(), tensor.shape.end()}; }

  OwnedTensor tensor;
};

std::string withHeader(const std::string &header) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header;
}

TEST_F(Npy, ReadsEveryVersion) {
  for (int version : {1, 2, 3}) {
    EXPECT_EQ(read(npy("<i2", "(1, 2)", "abcd", false, version)), "abcd");
    EXPECT_EQ(tensor.type, TFAOT_INT16);
    EXPECT_THAT(shape(), ElementsAre(1, 2));
  }
}

TEST_F(Npy, ReadsHeadersOfOtherWriters) {
  EXPECT_EQ(read(withHeader(R"({"shape":(2L,1L),"fortran_order":False,"descr":"u1"})") + "ab"),
            "ab");
  EXPECT_THAT(shape(), ElementsAre(2, 1));
}

TEST_F(Npy, SwapsEachNumberOfABigEndianFile) {
  EXPECT_EQ(read(npy(">f8", "()", "abcdefgh")), "hgfedcba");
  EXPECT_EQ(read(npy(">c8", "()", "abcdefgh")), "dcbahgfe");
  EXPECT_EQ(read(npy(">u2", "(4,)", "abcdefgh")), "badcfehg");
}

TEST_F(Npy, TransposesFortranOrder) {
  std::string columnMajor = bytesOf<int16_t>({0, 100, 10, 110, 20, 120, 1, 101, 11, 111, 21, 121});
  EXPECT_EQ(read(npy("<i2", "(2, 3, 2)", columnMajor, true)),
            bytesOf<int16_t>({0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121}));
  EXPECT_EQ(read(npy("<i2", "(1000000000000, 0)", "", true)), "");
}

TEST_F(Npy, MakesEveryTrueByteOne) { EXPECT_EQ(read(npy("|b1", "(3,)", "\0\1\xFF"s)), "\0\1\1"s); }

TEST_F(Npy, SaysThatAFileIsTruncatedWhereverItIsCut) {
  std::string file = npy("<f4", "(2,)", "abcdefgh");
  for (size_t length = 1; length < file.size(); ++length)
    EXPECT_THAT(read(file.substr(0, length)), HasSubstr("is truncated")) << length;
}

TEST_F(Npy, NamesWhatIsWrongWithAFile) {
  const std::pair<std::string, const char *> cases[] = {
      {"", "is empty"},
      {"\x89PNG\r\n", "not a .npy file"},
      {npy("<f4", "()", "abcd", false, 4), "version 4.0"},
      {npy("<U3", "()", ""), "type '<U3'"},
      {npy("|O", "()", ""), "type '|O'"},
      {npy("<f4", "(-1,)", ""), "damaged header"},
      {npy("<f4", "(99999999999999999999,)", ""), "damaged header"},
      {npy("<f4", "(4294967296, 4294967296)", ""), "too large"},
      {npy("<f4", "(0, 4294967296, 4294967296)", ""), "too large"},
      {withHeader("{'descr': '<f4', 'shape': ()}"), "damaged header"},
      {withHeader("{'descr': '<f4"), "damaged header"},
      {withHeader("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': ()}"), "records"},
      {"\x93NUMPY\2\0\xFF\xFF\xFF\xFF"s, "damaged header"},
  };
  for (const auto &[file, cause] : cases)
    EXPECT_THAT(read(file), HasSubstr(cause));
}

TEST_F(Npy, WritesWhatNumPyWould) {
  const std::string files[] = {npy("|b1", "()", "\1"), npy("<f2", "(2,)", "abcd"),
                               npy("<c16", "(3, 0, 5)", ""), npy("<V2", "(1, 1)", "ab")};
  for (const std::string &file : files) {
    read(file);
    Printer written;
    writeNpyHeader(written, tensor.view());
    written.put(elementsOf(tensor.view()));
    EXPECT_EQ(written.getText(), file);
  }
}

} // namespace
} // namespace tfaot::runtime
