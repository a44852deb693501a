// A sparse tensor is a tree with a level for each axis, and then for each axis of its blocks. A
// level is dense, or lists the children of each node as compressed sparse rows (CSR).

#pragma once

#include "compiler/frontends/tflite/format/Model.h"

namespace tfaot::tflite {

/// The row-major position of each stored element. An error goes on from the tensor's name.
llvm::Expected<std::vector<int64_t>> locateStored(const schema::SparsityParameters &sparsity,
                                                  llvm::ArrayRef<int64_t> shape);

} // namespace tfaot::tflite
