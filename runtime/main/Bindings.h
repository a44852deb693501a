// Matches the files on the command line with the tensors of a signature.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/main/Options.h"

namespace tfaot::runtime {

struct OutputBinding {
  size_t output;
  const char *path;
};

struct Bindings {
  size_t signature = 0;
  /// The description of each input.
  Array<tfaot_tensor> inputs;
  /// One for each input. They are null if the inputs are to be made up.
  Array<const char *> inputPaths;
  size_t outputCount = 0;
  Array<OutputBinding> outputFiles;
};

/// A failure is wrong usage.
bool bindFiles(const Options &options, Bindings &bindings, Error &error);

} // namespace tfaot::runtime
