// Pictures as inputs and outputs.

#pragma once

#include "runtime/main/OwnedTensor.h"
#include "runtime/main/Printer.h"
#include "runtime/main/formats/Picture.h"
#include "runtime/main/formats/Pixels.h"

namespace tfaot::runtime {

/// A picture, and the form in which the model was given it.
struct FedPicture {
  Picture picture;
  PixelLayout layout{};
};

/// Takes PNG or JPEG. An open size becomes the picture's own, and to a fixed one it is stretched.
bool readImage(std::string_view bytes, const tfaot_tensor &input, const PixelOptions &options,
               OwnedTensor &tensor, FedPicture &fed, Error &error);

/// Writes PNG, and undoes the `options`. Models that enlarge a picture mostly work on its
/// brightness alone, so such an output gets its colours back from `fed`. `isClipped` says whether
/// much of it was far out of range.
bool writeImage(Printer &file, const tfaot_tensor &tensor, const PixelOptions &options,
                const FedPicture &fed, bool &isClipped, Error &error);

} // namespace tfaot::runtime
