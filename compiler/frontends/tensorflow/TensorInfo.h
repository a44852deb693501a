// What the file says about a tensor at which the graph is cut. The op that made the tensor is
// often one that tfaot cannot lower, so this goes by TensorFlow's conventions for attributes.

#pragma once

#include "compiler/frontends/tensorflow/FlatGraph.h"
#include "compiler/frontends/tensorflow/Types.h"

namespace tfaot::importer {

struct TensorInfo {
  DType dtype;
  Shape shape;
  /// A placeholder's shape is a promise to the nodes that read it. Any other is only a default.
  bool isShapeBinding;
};

llvm::Expected<TensorInfo> describeTensor(const FlatGraph &graph, Port port);

/// The same without a look at other nodes, for any type. It is DT_INVALID if the node does not say.
std::pair<proto::DataType, Shape> peekAtTensor(const Node &node, unsigned index);

} // namespace tfaot::importer
