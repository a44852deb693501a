// Pictures as inputs and outputs.

#pragma once

#include "runtime/main/formats/OwnedTensor.h"
#include "runtime/main/formats/Picture.h"
#include "runtime/main/formats/Pixels.h"
#include "runtime/main/formats/Printer.h"

namespace tfaot::runtime {

/// A picture, and the form in which the model was given it.
struct FedPicture {
  Picture picture;
  PixelLayout layout{};
};

/// Takes PNG or JPEG. A dynamic dimension takes the picture's size. The picture is resized to fit a
/// static one.
bool readImage(std::string_view bytes, const tfaot_tensor &input, const PixelFormat &format,
               OwnedTensor &tensor, FedPicture &fed, Error &error);

struct OutputPixels : PixelFormat {
  /// Whether the scale is known for this output. Otherwise it is the input's, and the values must
  /// be consistent with it.
  bool isCertain = false;
};

/// Refuses floats whose range is not known. It needs no values, and no sizes.
bool checkOutputPixels(const tfaot_tensor &output, const OutputPixels &pixels, Error &error);
/// Returns nothing if the output is no picture.
std::optional<PixelLayout> layOutOutput(const tfaot_tensor &output, const OutputPixels &pixels,
                                        Error &error);

/// Writes PNG. Models that enlarge a picture mostly work on its brightness alone, so such an output
/// gets its colours back from `fed`.
bool writeImage(Printer &file, const tfaot_tensor &output, const OutputPixels &pixels,
                const FedPicture &fed, Error &error);

} // namespace tfaot::runtime
