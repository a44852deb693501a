#include "test/unit/Scratch.h"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace fs = std::filesystem;

namespace tfaot::test {

void ScratchTest::SetUp() {
  previousFolder = fs::current_path();
  folder = fs::temp_directory_path() / "tfaot-test-XXXXXX";
  ASSERT_TRUE(mkdtemp(folder.data()));
  fs::current_path(folder);
}

void ScratchTest::TearDown() {
  fs::current_path(previousFolder);
  fs::remove_all(folder);
}

std::string readFile(const std::string &path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void writeFile(const std::string &path, const std::string &bytes) {
  fs::create_directories(fs::absolute(path).parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

std::set<std::string> listFolder(const std::string &path) {
  std::set<std::string> names;
  for (const fs::directory_entry &entry : fs::directory_iterator(path))
    names.insert(entry.path().filename());
  return names;
}

std::string npy(const std::string &descriptor, const std::string &shape, const std::string &data,
                bool isFortran, int version) {
  std::string header = "{'descr': '" + descriptor +
                       "', 'fortran_order': " + (isFortran ? "True" : "False") +
                       ", 'shape': " + shape + ", }";
  std::string file = std::string("\x93NUMPY") + static_cast<char>(version) + '\0';
  size_t lengthBytes = version == 1 ? 2 : 4;
  while ((file.size() + lengthBytes + header.size() + 1) % 64 != 0)
    header += ' ';
  header += '\n';
  return file + bytesOf<size_t>({header.size()}).substr(0, lengthBytes) + header + data;
}

} // namespace tfaot::test
