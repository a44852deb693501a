// The manifest, weights and OpenCL C that go with HandwrittenProgram.cpp.

#pragma once

#include "compiler/package/Package.h"

namespace tfaot::test {

manifest::TensorT makeTensor(const char *name, manifest::ElementType type,
                             std::vector<int64_t> shape);

/// The model with no target yet. Its table is {2, 3, 5, -7}.
PackageContents handwrittenModel();

/// Adds the variants avx512, avx2 and sse2, which all have the same code.
void addCpuTarget(PackageContents &contents);

/// Adds a binary whose groups have `groupSize` work-items.
manifest::GpuBinaryT &addOpenClBinary(PackageContents &contents, const char *variant,
                                      uint32_t groupSize);

} // namespace tfaot::test
