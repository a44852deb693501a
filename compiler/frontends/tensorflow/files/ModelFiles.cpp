#include "compiler/frontends/tensorflow/files/ModelFiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace tfaot::importer {

static std::string folderOf(StringRef path) {
  StringRef folder = sys::path::parent_path(path);
  return folder.empty() ? "." : folder.str();
}

/// Its files may be links to a store, as in Hugging Face's cache.
static bool belongsToCheckpoint(StringRef file, StringRef prefix) {
  std::error_code error;
  for (sys::fs::directory_iterator own(folderOf(prefix), error), end; !error && own != end;
       own.increment(error)) {
    StringRef name = sys::path::filename(own->path());
    if (name.consume_front(sys::path::filename(prefix)) &&
        (name == ".index" || name.starts_with(".data-")) && sys::fs::equivalent(file, own->path()))
      return true;
  }
  return false;
}

bool startsLikeBinaryModel(StringRef bytes) {
  return bytes.starts_with("\n") || bytes.starts_with("\x08\x01\x12");
}

bool belongsToModel(StringRef file, StringRef path, const ImportOptions &options) {
  std::string folder = sys::fs::is_directory(path) ? path.str() : folderOf(path);
  StringRef beside = path, given = options.checkpoint;
  beside.consume_back(".meta");
  given.consume_back(".index");
  const std::string graphs[] = {path.str(), folder + "/saved_model.pb",
                                folder + "/saved_model.pbtxt", folder + "/fingerprint.pb",
                                folder + "/checkpoint"};
  const std::string checkpoints[] = {folder + "/variables/variables", beside.str(), given.str()};
  return any_of(graphs, [&](StringRef graph) { return sys::fs::equivalent(file, graph); }) ||
         any_of(checkpoints, [&](StringRef prefix) { return belongsToCheckpoint(file, prefix); });
}

} // namespace tfaot::importer
