#include "compiler/package/Lld.h"

#include "lld/Common/Driver.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace tfaot {
namespace {

Error runLld(ArrayRef<const char *> arguments) {
  // lld keeps its state in globals.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::string messages;
  raw_string_ostream stream(messages);
  if (lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode == 0)
    return Error::success();
  return createStringError("linking failed: " + StringRef(messages).rtrim());
}

Error writeInput(StringRef path, StringRef bytes) {
  std::error_code code;
  raw_fd_ostream stream(path, code);
  if (!code) {
    stream << bytes;
    stream.close();
    code = stream.error();
    stream.clear_error();
  }
  if (code)
    return createStringError("cannot write the temporary file '" + path + "': " + code.message() +
                             "; set TMPDIR to a folder with room");
  return Error::success();
}

} // namespace

Link::~Link() {
  if (!folder.empty())
    std::ignore = sys::fs::remove_directories(folder);
}

void Link::addInput(const Twine &name, StringRef bytes) { inputs.emplace_back(name.str(), bytes); }

Error Link::createFolder() {
  if (!folder.empty())
    return Error::success();
  SmallString<128> created;
  if (std::error_code code = sys::fs::createUniqueDirectory("tfaot", created))
    return createStringError("cannot create a temporary folder: " + code.message() +
                             "; set TMPDIR to one that can be written");
  folder = created;
  return Error::success();
}

Error Link::writeFile(ArrayRef<const char *> flags, StringRef path) {
  if (Error error = createFolder())
    return error;
  std::vector<std::string> files = {("--output=" + path).str()};
  for (const auto &[name, bytes] : inputs) {
    files.push_back((folder + "/" + name).str());
    if (Error error = writeInput(files.back(), bytes))
      return error;
  }
  // The inputs are small, so threads would not pay.
  std::vector<const char *> arguments = {"ld.lld", "--threads=1"};
  append_range(arguments, flags);
  for (const std::string &file : files)
    arguments.push_back(file.c_str());
  return runLld(arguments);
}

Expected<std::string> Link::writeString(ArrayRef<const char *> flags) {
  if (Error error = createFolder())
    return error;
  std::string path = (folder + "/linked").str();
  if (Error error = writeFile(flags, path))
    return error;
  ErrorOr<std::unique_ptr<MemoryBuffer>> linked = MemoryBuffer::getFile(path);
  if (!linked)
    return createFileError(path, linked.getError());
  return (*linked)->getBuffer().str();
}

Expected<std::string> linkSharedObject(StringRef object) {
  Link link;
  link.addInput("kernels.o", object);
  return link.writeString({"-shared", "--no-undefined"});
}

} // namespace tfaot
