// What the file and the schema say about a tensor at which the graph is cut.

#pragma once

#include "compiler/frontends/tensorflow/graph/FlatGraph.h"
#include "compiler/frontends/tensorflow/proto/Types.h"

namespace tfaot::importer {

struct TensorInfo {
  DType dtype;
  Shape shape;
  /// The nodes that read a placeholder rely on its shape. Any other shape is only a default.
  bool isShapeBinding;
};

/// The type that the tensor's producer declares, or DT_INVALID.
proto::DataType producedType(const FlatGraph &graph, Port port);

llvm::Expected<TensorInfo> describeTensor(const FlatGraph &graph, Port port);

/// The same without a look at other nodes, for any type. It is DT_INVALID if the node does not say.
std::pair<proto::DataType, Shape> peekAtTensor(const Node &node, unsigned index);

} // namespace tfaot::importer
