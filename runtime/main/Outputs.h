// Puts the outputs in the formats that their files' names ask for.

#pragma once

#include "runtime/main/Bindings.h"
#include "runtime/main/Classes.h"
#include "runtime/main/OutputFiles.h"
#include "runtime/main/formats/Images.h"

namespace tfaot::runtime {

/// Finds out what would keep the outputs or the state from being written, before any call.
bool checkDestinations(const Options &options, const Bindings &bindings, Error &error);

/// What a run gave, and what it knows that helps to write that.
struct Outputs {
  /// Refuses a shape that does not suit its file's format, whatever the values.
  bool checkShapes(Error &error) const;
  bool stage(const OutputBinding &binding, OutputFiles &files, Error &error) const;

  /// Arrays and raw files get a quantized tensor's integers, and other formats its real values.
  std::span<const tfaot_tensor> tensors, realTensors;
  const Classes &classes;
  const Options &options;
  const Bindings &bindings;
  const FedPicture &fed;

private:
  bool encode(const OutputBinding &binding, FileContents &contents, Error &error) const;
};

} // namespace tfaot::runtime
