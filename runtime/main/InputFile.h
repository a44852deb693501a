// Reads inputs from what the command line gives for them, in whatever format it is.

#pragma once

#include "runtime/main/formats/Csv.h"
#include "runtime/main/formats/FileFormat.h"
#include "runtime/main/formats/Images.h"
#include "runtime/main/formats/Members.h"
#include "runtime/os/Files.h"

namespace tfaot::runtime {

/// Appends all that is left of a file.
bool readToEnd(const os::File &file, const char *path, Array<char> &bytes, Error &error);

/// What a file does not say about itself.
struct ReadOptions {
  PixelFormat pixels;
  /// As `readWav` takes it.
  uint32_t sampleRate = 0;
  TableOptions table;
  tfaot_quantization quantization{};
  /// Which of the arrays in a .npy stream.
  size_t array = 0;
};

class InputFile {
public:
  /// `uses` counts how often the command line gives it.
  explicit InputFile(FileName name, size_t uses = 1) : name(name), uses(uses) {}

  /// Reads all of it, once, since it may be a pipe.
  bool load(Error &error);
  /// A .npy file that is given several times may hold an array for each.
  bool hasSeveralArrays() const { return arrays.size() > 1; }
  /// As its content says, once it is loaded.
  const FileName &getName() const { return name; }

  bool read(const Request &request, const ReadOptions &options, OwnedTensor &tensor,
            FedPicture &fed, Error &error);
  /// Whether `read` would give the input's type and shape; with `isExact`, without converting. It
  /// leaves `error` empty if it is only these that differ.
  bool fits(const Request &request, const ReadOptions &options, bool isExact, Error &error) const;

private:
  bool loadArrays(const os::File &file, Error &error);
  bool decode(const Request &request, const ReadOptions &options, OwnedTensor &tensor,
              FedPicture &fed, size_t &silence, Error &error) const;
  bool decodeAs(const Request &request, const ReadOptions &options, OwnedTensor &tensor,
                FedPicture &fed, size_t &silence, Error &error) const;
  bool blame(const Request &request, Error &error) const;

  FileName name;
  size_t uses;
  bool isValue = false;
  /// A .npy file is in `arrays`, and any other in `bytes`.
  Array<OwnedTensor> arrays;
  Array<char> bytes;
};

} // namespace tfaot::runtime
