// The files that artifacts are made with, which tfaot carries inside itself.

#pragma once

#include "compiler/package/Lld.h"
#include "targets/cpu/Platform.h"

namespace tfaot {

/// Whether tfaot was built with the runtime for that platform.
bool hasRuntime(const Platform &platform);

/// Adds the platform's files that have one of these roles:
///
///   runtime    the sessions, the devices and `main`
///   tensorflow TensorFlow's C API, on top of the runtime's
///   builtins   what LLVM calls where a processor has no instruction
///   system     stand-ins for glibc's or Windows's libraries, with only their names
///   libc       what takes glibc's place, in an executable without it
void addRuntimeFiles(Link &link, const Platform &platform, llvm::ArrayRef<llvm::StringRef> roles);

/// The text of runtime/include's header for that system.
llvm::StringRef apiHeader(Os os);

} // namespace tfaot
