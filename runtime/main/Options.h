// The executable's command line.

#pragma once

#include "runtime/abi/PixelOptions.h"
#include "runtime/main/formats/Csv.h"
#include "runtime/main/formats/FileFormat.h"
#include "runtime/os/Array.h"
#include "runtime/support/Text.h"

#include <string_view>

namespace tfaot::runtime {

/// NAME=FILE, or just FILE. Only the model's names can tell which, so `bindFiles` splits it.
struct NamedFile : FileName {
  /// All of it, if it is the value of an option. A bare file has no name.
  const char *argument = nullptr;
  /// The input or output that it names.
  std::optional<size_t> tensor;
};

struct HeaderOption {
  /// Empty for all.
  std::string_view input;
  HeaderRow header;
};

struct Options {
  bool makesUpInputs() const { return (bench || selfTest || tunes) && inputs.empty(); }
  /// Whether a file is a pipe or the like, which cannot be read twice.
  bool readsStream() const;

  /// As it was called.
  const char *program = "";
  Array<NamedFile> inputs;
  Array<NamedFile> outputs;
  PixelOptions pixels;
  const PixelRange *outputPixels = nullptr;
  uint32_t sampleRate = 0;
  Array<HeaderOption> headers;
  EmptyRows emptyRows = EmptyRows::Unknown;
  const char *device = nullptr;
  const char *signature = nullptr;
  const char *loadState = nullptr;
  const char *saveState = nullptr;
  const char *labels = nullptr;
  std::optional<int64_t> seed;
  /// A count is 0 if it was not given.
  size_t threads = 0;
  size_t repeat = 0;
  size_t bench = 0;
  size_t top = 0;
  bool help = false;
  bool info = false;
  bool listDevices = false;
  bool selfTest = false;
  bool json = false;
  bool profile = false;
  /// No option sets it: the program is a tuner.
  bool tunes = false;
};

/// `arguments` ends with a null, and leaves out the program's name.
bool parseOptions(const char *const *arguments, Options &options, Error &error);

/// What --help says about each option.
const char *optionsHelp();

} // namespace tfaot::runtime
