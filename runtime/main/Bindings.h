// Matches the files on the command line with the tensors of a signature.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/main/Options.h"

namespace tfaot::runtime {

struct OutputBinding {
  FileName file;
  /// Only a bundle has more than one.
  Array<size_t> outputs;
};

struct Bindings {
  size_t signature = 0;
  /// The description of each input.
  Array<tfaot_tensor> inputs;
  /// One for each input. Several may share a bundle, and all are null if they are to be made up.
  Array<const NamedFile *> inputFiles;
  size_t outputCount = 0;
  Array<OutputBinding> outputFiles;
};

/// A failure is wrong usage.
bool bindFiles(const Options &options, Bindings &bindings, Error &error);

} // namespace tfaot::runtime
