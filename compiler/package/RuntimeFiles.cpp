#include "compiler/package/RuntimeFiles.h"

#include "dialects/support/Embed.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/Archive.h"

using namespace llvm;

EMBED_FILE(bundle, RUNTIME_BUNDLE);

namespace tfaot {

static std::vector<MemoryBufferRef> filesStartingWith(const Twine &prefix) {
  std::unique_ptr<object::Archive> bundle = cantFail(
      object::Archive::create({toStringRef(ArrayRef(bundleBegin, bundleEnd)), "the runtime"}));
  std::vector<MemoryBufferRef> files;
  Error error = Error::success();
  for (const object::Archive::Child &member : bundle->children(error))
    if (cantFail(member.getName()).starts_with(prefix.str()))
      files.push_back(cantFail(member.getMemoryBufferRef()));
  cantFail(std::move(error));
  return files;
}

bool hasRuntime(const Platform &platform) {
  return !filesStartingWith(platform.name() + ".").empty();
}

void addRuntimeFiles(Link &link, const Platform &platform, ArrayRef<StringRef> roles) {
  for (StringRef role : roles)
    for (MemoryBufferRef file : filesStartingWith(platform.name() + "." + role + "."))
      link.addInput(file.getBufferIdentifier(), file.getBuffer());
}

StringRef apiHeader(Os os) {
  return filesStartingWith(os == Os::None ? "tfaot_bare.h" : "tfaot.h").front().getBuffer();
}

} // namespace tfaot
