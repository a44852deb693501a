// Files that get their names only once all are whole.

#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tfaot {

llvm::Error cannotWrite(llvm::StringRef path, const llvm::Twine &reason);

class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Returns the name of a new file beside `path`, with these bytes in it.
  llvm::Expected<std::string> stage(llvm::StringRef path, llvm::StringRef bytes,
                                    bool isExecutable = false);
  llvm::Error stageLink(llvm::StringRef path, llvm::StringRef target);
  /// Until this, whatever is at the paths is untouched.
  llvm::Error commit();

private:
  struct Staged {
    std::string path, temporary;
  };
  std::vector<Staged> files;
};

} // namespace tfaot
