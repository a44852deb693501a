// A library's C header: the runtime's own, under the library's prefix and with its model described.

#pragma once

#include "compiler/package/Package.h"

namespace tfaot {

/// The functions that the header declares, by the runtime's names for them.
std::vector<llvm::StringRef> apiFunctions(Os os);
/// `name` starts with "tfaot".
std::string withPrefix(llvm::StringRef name, const Packaging &packaging);
/// A C identifier made of the library's name: libkws-v2.so gives kws_v2.
std::string defaultPrefix(llvm::StringRef libraryPath);

/// The file with that ending beside a library: libkws.so.1 has libkws.h.
std::string companionPath(llvm::StringRef libraryPath, llvm::StringRef ending);

std::string generateHeader(const PackageContents &contents);
bool isGeneratedHeader(llvm::StringRef path);

} // namespace tfaot
