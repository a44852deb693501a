#pragma once

#include "llvm/ADT/ArrayRef.h"

#include <spirv-tools/libspirv.h>

namespace tfaot {

/// A driver may crash on an invalid module, so this aborts with SPIRV-Tools' message instead.
void validateSpirV(llvm::ArrayRef<uint32_t> words, spv_target_env environment);

} // namespace tfaot
