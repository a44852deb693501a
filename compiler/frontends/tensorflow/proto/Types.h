// TensorFlow's element types and shapes.

#pragma once

#include "compiler/frontends/tensorflow/proto/TensorFlow.pb.h"
#include "dialects/graph/Graph.h"

#include "llvm/Support/Error.h"

namespace tfaot::importer {

/// Dimensions, with `kDynamicDim` for the dynamic ones; or nothing if the rank is unknown.
using Shape = std::optional<std::vector<int64_t>>;
constexpr int64_t kDynamicDim = -1;

/// Reads a `proto::DataType`. A reference type gives its base type.
llvm::Expected<DType> readDType(int type);

Shape readShape(const proto::TensorShapeProto &shape);
void writeShape(const Shape &shape, proto::TensorShapeProto &target);

/// As the command line has it: `?x224x224x3` or `scalar`.
std::string formatShape(llvm::ArrayRef<int64_t> dims);

} // namespace tfaot::importer
