// Files for tests.

#pragma once

#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

namespace tfaot::test {

/// Runs each test in an empty folder of its own.
class ScratchTest : public testing::Test {
protected:
  void SetUp() override;
  void TearDown() override;

private:
  std::string previousFolder;
  std::string folder;
};

std::string readFile(const std::string &path);
/// Creates the folders that lead to it.
void writeFile(const std::string &path, const std::string &bytes);
std::set<std::string> listFolder(const std::string &path);

template <typename T>
std::string bytesOf(const std::vector<T> &values) {
  return {reinterpret_cast<const char *>(values.data()), values.size() * sizeof(T)};
}

/// A .npy file, laid out as NumPy does it. `shape` is a Python tuple.
std::string npy(const std::string &descriptor, const std::string &shape, const std::string &data,
                bool isFortran = false, int version = 1);

} // namespace tfaot::test
