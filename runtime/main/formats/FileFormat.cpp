#include "runtime/main/formats/FileFormat.h"

#include "runtime/main/formats/Strings.h"

#include <algorithm>
#include <cstring>

namespace tfaot::runtime {

static FileFormat formatCalled(std::string_view name) {
  using enum FileFormat;
  static constexpr struct {
    char ending[sizeof("json")];
    FileFormat format;
  } formats[] = {{"npy", Npy}, {"npz", Npz},  {"json", Json}, {"csv", Csv},
                 {"tsv", Tsv}, {"txt", Text}, {"raw", Raw},   {"bin", Raw},
                 {"png", Png}, {"jpg", Jpeg}, {"jpeg", Jpeg}, {"wav", Wav}};
  for (const auto &[ending, format] : formats)
    if (spells(name, ending))
      return format;
  return Unknown;
}

static std::string_view endingOf(const char *path) {
  const char *dot = strrchr(baseNameOf(path), '.');
  return dot ? dot + 1 : "";
}

const char *baseNameOf(const char *path) {
#ifdef _WIN32
  constexpr const char *separators = "/\\";
#else
  constexpr const char *separators = "/";
#endif
  return path + (std::string_view(path).find_last_of(separators) + 1);
}

FileName parseFileName(const char *argument) {
  if (const char *colon = strchr(argument, ':'); colon && colon[1])
    if (FileFormat prefix = formatCalled({argument, colon}); prefix != FileFormat::Unknown)
      return {colon + 1, prefix};
  return {argument, formatCalled(endingOf(argument))};
}

bool canBeWritten(const FileName &name) {
  if (name.format != FileFormat::Unknown)
    return name.format != FileFormat::Jpeg && name.format != FileFormat::Wav;
  std::string_view ending = endingOf(name.path);
  return std::ranges::none_of(ending, isLetter) || spells(ending, "dat") || spells(ending, "out") ||
         spells(ending, "tmp");
}

} // namespace tfaot::runtime
