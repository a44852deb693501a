// The ways to link an artifact. Each stages it in `files`, with room left for the weights, and
// returns its temporary name. `program` is what `emitProgramObject` gives.

#pragma once

#include "compiler/package/Lld.h"
#include "compiler/package/OutputFiles.h"
#include "compiler/package/Package.h"

namespace tfaot {

llvm::Expected<std::string> linkForLinux(const PackageContents &contents, llvm::StringRef program,
                                         llvm::StringRef path, OutputFiles &files);
llvm::Expected<std::string> linkForWindows(const PackageContents &contents, llvm::StringRef program,
                                           llvm::StringRef path, OutputFiles &files);
llvm::Expected<std::string> linkStaticLibrary(const PackageContents &contents,
                                              llvm::StringRef program, llvm::StringRef path,
                                              OutputFiles &files);

inline void addModel(Link &link, const PackageContents &contents, llvm::StringRef program) {
  link.addInput("program.o", program);
  for (auto [index, object] : llvm::enumerate(contents.objects))
    link.addInput("code" + llvm::Twine(index) + ".o", object);
}

} // namespace tfaot
