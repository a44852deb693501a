// Where a subgraph is cut: the tensors that the options and the signatures name.

#pragma once

#include "compiler/frontends/Frontend.h"
#include "compiler/frontends/tflite/format/Model.h"

namespace tfaot::tflite {

struct Boundary {
  struct Input {
    std::string name;
    TensorId tensor;
    std::vector<int64_t> shape;
    /// If not, it is left out unless the outputs need it.
    bool isRequired;
  };
  struct Pin {
    ImportOptions::Pin setting;
    TensorId tensor;
  };

  std::string name;
  size_t subgraph;
  /// The first `statedInputs` are those that the user named.
  std::vector<Input> inputs;
  size_t statedInputs;
  std::vector<Pin> pins;
  std::vector<std::string> outputNames;
  std::vector<TensorId> outputs;
  /// The names of the model's own inputs, in its order.
  std::vector<std::string> recordedInputs;
};

/// One for each signature that `options` name, or else for the model's default.
llvm::Expected<std::vector<Boundary>> chooseBoundaries(const Model &model,
                                                       const ImportOptions &options);

} // namespace tfaot::tflite
