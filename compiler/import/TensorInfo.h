// What the file says about a tensor at which the graph is cut. The op that made the tensor is
// often one that tfaot cannot lower, so this goes by TensorFlow's conventions for attributes.

#pragma once

#include "compiler/import/FlatGraph.h"
#include "compiler/import/Types.h"

namespace tfaot::importer {

struct TensorInfo {
  DType dtype;
  Shape shape;
  /// A placeholder's shape is a promise to the nodes that read it. Any other is only a default.
  bool isShapeBinding;
};

llvm::Expected<TensorInfo> describeTensor(const FlatGraph &graph, Port port);

} // namespace tfaot::importer
