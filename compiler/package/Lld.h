// Runs lld inside the process. Any thread may do so; links take turns.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tfaot {

/// One link. lld reads only files, so the inputs lie in a temporary folder meanwhile.
class Link {
public:
  enum class Format : uint8_t { Elf, Coff };

  explicit Link(Format format = Format::Elf) : format(format) {}
  Link(const Link &) = delete;
  ~Link();

  /// lld tells an input's kind by its content, and names it in errors. The bytes must last until
  /// the link has run.
  void addInput(const llvm::Twine &name, llvm::StringRef bytes);
  void addFlag(const llvm::Twine &flag) { flags.push_back(flag.str()); }
  void addFlags(llvm::ArrayRef<llvm::StringRef> more);

  llvm::Error writeFile(llvm::StringRef path);
  /// A DLL knows its own name.
  llvm::Expected<std::string> writeString(llvm::StringRef name = "linked");
  /// That of the DLL which has just been written.
  llvm::Expected<std::string> readImportLibrary() const;

private:
  llvm::Error createFolder();

  Format format;
  std::vector<std::string> flags;
  std::vector<std::pair<std::string, llvm::StringRef>> inputs;
  llvm::SmallString<128> folder;
};

/// Links an ELF object, of any architecture, into a shared object with no undefined symbol.
llvm::Expected<std::string> linkSharedObject(llvm::StringRef object);

} // namespace tfaot
