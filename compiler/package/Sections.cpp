#include "compiler/package/Sections.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"

using namespace llvm;

namespace tfaot {

static std::optional<StringRef> firstMemberOf(StringRef file) {
  auto archive = expectedToOptional(object::Archive::create({file, ""}));
  if (!archive || (*archive)->isThin())
    return std::nullopt;
  Error error = Error::success();
  object::Archive::child_iterator first = (*archive)->child_begin(error);
  if (errorToBool(std::move(error)) || first == (*archive)->child_end())
    return std::nullopt;
  // LLVM believes the size that the archive gives.
  std::optional<StringRef> member = expectedToOptional(first->getBuffer());
  return member ? file.substr(member->begin() - file.begin(), member->size()) : member;
}

std::optional<StringRef> findSection(StringRef file, ArrayRef<StringRef> names) {
  MemoryBufferRef image(firstMemberOf(file).value_or(file), "");
  auto object = identify_magic(image.getBuffer()) == file_magic::pecoff_executable
                    ? expectedToOptional(object::ObjectFile::createObjectFile(image))
                    : expectedToOptional(object::ObjectFile::createELFObjectFile(image));
  if (!object)
    return std::nullopt;
  for (const object::SectionRef &section : (*object)->sections())
    if (is_contained(names, expectedToOptional(section.getName()).value_or("")))
      return expectedToOptional(section.getContents());
  return std::nullopt;
}

} // namespace tfaot
