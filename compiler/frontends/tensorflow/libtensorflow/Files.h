#pragma once

#include "compiler/frontends/tensorflow/files/ReadModel.h"
#include "runtime/abi/Manifest_generated.h"

namespace tfaot::importer {

/// Notes what a library needs to tell the model's files from any others.
llvm::Error describeFiles(const Model &model, manifest::OriginalT &original);

} // namespace tfaot::importer
