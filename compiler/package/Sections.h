// Where an artifact keeps its manifest and its weights.

#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace tfaot {

/// On Windows a name has eight letters at most. A firmware's linker script knows what to do with
/// `.rodata`.
constexpr llvm::StringRef manifestSection = ".tfaot.manifest", windowsManifestSection = ".tfaotm";
constexpr llvm::StringRef weightsSection = ".tfaot.weights", windowsWeightsSection = ".tfaotw",
                          staticWeightsSection = ".rodata.tfaot.weights";

constexpr llvm::StringRef manifestSections[] = {manifestSection, windowsManifestSection};
constexpr llvm::StringRef weightsSections[] = {weightsSection, windowsWeightsSection,
                                               staticWeightsSection};

/// The part of `file` that is the section with one of those names. It is an ELF or PE file, or an
/// archive whose first member is.
std::optional<llvm::StringRef> findSection(llvm::StringRef file,
                                           llvm::ArrayRef<llvm::StringRef> names);

} // namespace tfaot
