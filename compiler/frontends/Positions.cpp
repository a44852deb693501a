#include "compiler/frontends/Positions.h"

#include "llvm/ADT/StringMap.h"

using namespace llvm;

/// `x:0` is the tensor `x`.
static StringRef plainName(StringRef name) {
  name.consume_back(":0");
  return name;
}

std::vector<std::string> tfaot::importer::choosePositions(ArrayRef<std::string> names,
                                                          size_t stated,
                                                          ArrayRef<std::string> recorded) {
  if (stated == names.size() || names.size() == 1)
    return names;
  StringMap<StringRef> spellings;
  for (StringRef name : names)
    spellings[plainName(name)] = name;
  std::vector<std::string> chosen;
  for (StringRef name : recorded)
    if (auto found = spellings.find(plainName(name)); found != spellings.end())
      chosen.emplace_back(found->second);
  if (ArrayRef(chosen).take_front(stated) != names.take_front(stated))
    chosen.clear();
  return chosen;
}
