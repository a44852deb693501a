// Runs lld inside the process. Any thread may do so; links take turns.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tfaot {

/// One ELF link. lld reads only files, so the inputs lie in a temporary folder meanwhile.
class Link {
public:
  Link() = default;
  Link(const Link &) = delete;
  ~Link();

  /// `name` is for lld's errors. The bytes must last until the link has run.
  void addInput(const llvm::Twine &name, llvm::StringRef bytes);

  llvm::Error writeFile(llvm::ArrayRef<const char *> flags, llvm::StringRef path);
  llvm::Expected<std::string> writeString(llvm::ArrayRef<const char *> flags);

private:
  llvm::Error createFolder();

  std::vector<std::pair<std::string, llvm::StringRef>> inputs;
  llvm::SmallString<128> folder;
};

/// Links an ELF object, of any architecture, into a shared object with no undefined symbol.
llvm::Expected<std::string> linkSharedObject(llvm::StringRef object);

} // namespace tfaot
