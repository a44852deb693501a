// Matches the files on the command line with the tensors of a signature.

#pragma once

#include "runtime/main/Options.h"
#include "runtime/main/Ports.h"

namespace tfaot::runtime {

struct InputBinding {
  /// Several inputs may share a bundle. It is null if the input is to be made up, to get one of
  /// the loose files, or to get the rate of another input's sound.
  const NamedFile *file = nullptr;
  bool isImpliedRate = false;
  HeaderRow header = HeaderRow::Unknown;
};

struct OutputBinding {
  FileName file;
  /// Only a bundle has more than one.
  Array<size_t> outputs;
};

struct Bindings {
  bool isLoose(size_t input) const {
    return !inputFiles[input].file && !inputFiles[input].isImpliedRate;
  }

  size_t signature = 0;
  Ports inputs, outputs;
  /// One for each input.
  Array<InputBinding> inputFiles;
  /// Bare files for inputs that have no order, so that only their contents can tell which is which.
  Array<const NamedFile *> looseFiles;
  Array<OutputBinding> outputFiles;
};

/// Splits each NAME=FILE in `options`, too. A failure is wrong usage.
bool bindFiles(Options &options, Bindings &bindings, Error &error);

/// The halves of `bindFiles`.
bool bindInputs(const Options &options, Bindings &bindings, Error &error);
bool bindOutputs(const Options &options, Bindings &bindings, Error &error);

} // namespace tfaot::runtime
