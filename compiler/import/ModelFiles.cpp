#include "compiler/import/Import.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

static std::string folderOf(StringRef path) {
  StringRef folder = sys::path::parent_path(path);
  return folder.empty() ? "." : folder.str();
}

static bool belongsToCheckpoint(StringRef file, StringRef prefix) {
  StringRef name = sys::path::filename(file);
  return name.consume_front(sys::path::filename(prefix)) &&
         (name == ".index" || name.starts_with(".data-")) &&
         sys::fs::equivalent(folderOf(file), folderOf(prefix));
}

bool tfaot::belongsToModel(StringRef file, StringRef path, const ImportOptions &options) {
  std::string folder = sys::fs::is_directory(path) ? path.str() : folderOf(path);
  StringRef beside = path, given = options.checkpoint;
  beside.consume_back(".meta");
  given.consume_back(".index");
  const std::string graphs[] = {path.str(), folder + "/saved_model.pb",
                                folder + "/saved_model.pbtxt"};
  const std::string checkpoints[] = {folder + "/variables/variables", beside.str(), given.str()};
  return any_of(graphs, [&](StringRef graph) { return sys::fs::equivalent(file, graph); }) ||
         any_of(checkpoints, [&](StringRef prefix) { return belongsToCheckpoint(file, prefix); });
}
