// Puts the outputs in the formats that their files' names ask for.

#pragma once

#include "runtime/main/Bindings.h"
#include "runtime/main/Classes.h"
#include "runtime/main/OutputFiles.h"
#include "runtime/main/formats/Images.h"

namespace tfaot::runtime {

/// What a run gave, and what it knows that helps to write that.
struct Outputs {
  bool stage(const OutputBinding &binding, OutputFiles &files, Error &error) const;

  std::span<const tfaot_tensor> tensors;
  const Classes &classes;
  const PixelOptions &pixels;
  const FedPicture &fed;

private:
  bool encode(const OutputBinding &binding, FileContents &contents, Error &error) const;
};

} // namespace tfaot::runtime
