// Reads inputs from what the command line gives for them, in whatever format it is.

#pragma once

#include "runtime/main/formats/FileFormat.h"
#include "runtime/main/formats/Images.h"
#include "runtime/main/formats/Members.h"
#include "runtime/os/Files.h"

namespace tfaot::runtime {

/// Appends all that is left of a file.
bool readToEnd(const os::File &file, const char *path, Array<char> &bytes, Error &error);

class InputFile {
public:
  InputFile(FileName name, const PixelOptions &pixels, FedPicture &fed, Error &error)
      : name(name), pixels(pixels), fed(fed), error(error), file(os::File::openToRead(name.path)) {}

  /// Comes first, and at once, while the system still knows why the file would not open.
  bool load();
  /// A bundle may be read for several inputs.
  bool read(const Request &request, OwnedTensor &tensor);

private:
  bool decode(const Request &request, OwnedTensor &tensor);
  bool decodeSound(const tfaot_tensor &input, OwnedTensor &tensor);

  FileName name;
  const PixelOptions &pixels;
  FedPicture &fed;
  Error &error;
  os::File file;
  /// Of a .npy file, only the first few.
  Array<char> bytes;
  bool isValue = false;
};

} // namespace tfaot::runtime
