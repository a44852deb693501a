#include "compiler/package/Lld.h"

#include "lld/Common/Driver.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <mutex>

LLD_HAS_DRIVER(coff)
LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace tfaot {
namespace {

constexpr StringLiteral importLibrary = "/imports.lib";

Error runLld(ArrayRef<const char *> arguments) {
  // lld keeps its state in globals.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::string messages;
  raw_string_ostream stream(messages);
  const lld::DriverDef drivers[] = {{lld::Gnu, &lld::elf::link}, {lld::WinLink, &lld::coff::link}};
  if (lld::lldMain(arguments, stream, stream, drivers).retCode == 0)
    return Error::success();
  return createStringError("linking failed: " +
                           StringRef(messages).rtrim().split("error: ").second);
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

Expected<std::string> readOutput(const Twine &path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> linked = MemoryBuffer::getFile(path);
  if (!linked)
    return createFileError(path, linked.getError());
  return (*linked)->getBuffer().str();
}

} // namespace

Link::~Link() {
  if (!folder.empty())
    std::ignore = sys::fs::remove_directories(folder);
}

void Link::addInput(const Twine &name, StringRef bytes) { inputs.emplace_back(name.str(), bytes); }

void Link::addFlags(ArrayRef<StringRef> more) {
  for (StringRef flag : more)
    addFlag(flag);
}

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

Error Link::writeFile(StringRef path) {
  if (Error error = createFolder())
    return error;
  // The inputs are small, so threads would not pay.
  std::vector<std::string> words{"ld.lld", "--threads=1", ("--output=" + path).str()};
  if (format == Format::Coff)
    words = {"lld-link", "-threads:1", ("-out:" + path).str(),
             ("-implib:" + folder + importLibrary).str()};
  append_range(words, flags);
  for (const auto &[name, bytes] : inputs) {
    words.push_back((folder + "/" + name).str());
    if (Error error = writeInput(words.back(), bytes))
      return error;
  }
  return runLld(map_to_vector(words, [](const std::string &word) { return word.c_str(); }));
}

Expected<std::string> Link::writeString(StringRef name) {
  if (Error error = createFolder())
    return error;
  // In a folder of its own, no name can be an input's.
  std::string outputs = (folder + "/out/").str();
  if (std::error_code code = sys::fs::create_directory(outputs))
    return createFileError(outputs, code);
  if (Error error = writeFile(outputs + name.str()))
    return error;
  return readOutput(outputs + name);
}

Expected<std::string> Link::readImportLibrary() const { return readOutput(folder + importLibrary); }

Expected<std::string> linkSharedObject(StringRef object) {
  Link link;
  link.addInput("kernels.o", object);
  link.addFlags({"-shared", "--no-undefined"});
  return link.writeString();
}

} // namespace tfaot
