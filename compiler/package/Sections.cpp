#include "compiler/package/Sections.h"

#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace tfaot {

std::optional<StringRef> findSection(StringRef file, StringRef name) {
  auto object =
      expectedToOptional(object::ObjectFile::createELFObjectFile(MemoryBufferRef(file, "")));
  if (!object)
    return std::nullopt;
  for (const object::SectionRef &section : (*object)->sections())
    if (expectedToOptional(section.getName()) == name)
      return expectedToOptional(section.getContents());
  return std::nullopt;
}

} // namespace tfaot
