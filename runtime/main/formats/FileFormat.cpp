#include "runtime/main/formats/FileFormat.h"

#include "runtime/main/formats/Strings.h"

#include <cstring>

namespace tfaot::runtime {

static FileFormat formatCalled(std::string_view name) {
  using enum FileFormat;
  static constexpr struct {
    char ending[sizeof("json")];
    FileFormat format;
  } formats[] = {{"npy", Npy}, {"npz", Npz},  {"json", Json}, {"csv", Csv},
                 {"tsv", Tsv}, {"txt", Text}, {"raw", Raw},   {"bin", Bin},
                 {"png", Png}, {"jpg", Jpeg}, {"jpeg", Jpeg}, {"wav", Wav}};
  for (const auto &[ending, format] : formats)
    if (spells(name, ending))
      return format;
  return Unknown;
}

FileName parseFileName(const char *argument) {
  if (const char *colon = strchr(argument, ':'); colon && colon[1])
    if (FileFormat prefix = formatCalled({argument, colon}); prefix != FileFormat::Unknown)
      return {colon + 1, prefix};
  const char *dot = strrchr(argument, '.');
  return {argument, dot ? formatCalled(dot + 1) : FileFormat::Unknown};
}

} // namespace tfaot::runtime
