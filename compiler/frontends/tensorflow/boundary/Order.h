// Which inputs and outputs a caller may give by position. A signature's keys have no order, and
// sorting them would swap `user` and `item`.

#pragma once

#include "compiler/frontends/tensorflow/boundary/Boundary.h"

namespace tfaot::importer {

/// The names of the first inputs and outputs. Those that are left out have no position.
struct Order {
  std::vector<std::string> inputs, outputs;
};

/// The order that the model's author chose, as far as its file records it. `graph` is as it was
/// read.
Order findRecordedOrder(const Signature &signature, const FlatGraph &graph,
                        const proto::FunctionDefLibrary &library,
                        const proto::SavedObjectGraph &objects);

/// The order of `options` where they name all, and otherwise the recorded one.
Order chooseOrder(const Order &recorded, const FlatGraph &graph, const Boundary &boundary,
                  const ImportOptions &options);

} // namespace tfaot::importer
