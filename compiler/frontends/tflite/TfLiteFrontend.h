#pragma once

#include "compiler/frontends/Frontend.h"

namespace tfaot {

/// Reads TensorFlow Lite's, or LiteRT's, .tflite files.
const Frontend &tfLiteFrontend();

} // namespace tfaot
