// Which operators must run.

#pragma once

#include "compiler/frontends/tflite/format/Model.h"

#include "llvm/ADT/BitVector.h"

namespace tfaot::tflite {

class Liveness {
public:
  struct Needs {
    std::vector<const Operator *> operators;
    llvm::BitVector tensors;
  };

  /// Refuses a model whose subgraphs run themselves, or that would be too large once each is
  /// inlined.
  static llvm::Expected<Liveness> analyze(const Model &model);

  /// What it takes to compute `outputs` and to update the variables, if `given` is not computed.
  Needs findNeeds(const Subgraph &subgraph, llvm::ArrayRef<TensorId> given,
                  llvm::ArrayRef<TensorId> outputs) const;

private:
  struct Summary {
    bool hasEffects = false;
    /// With those of the subgraphs that it runs.
    int64_t operators = 0;
  };

  llvm::Error summarize(const Model &model, size_t subgraph, int depth);
  bool hasEffects(const Subgraph &subgraph, const Operator &op) const;

  llvm::DenseMap<size_t, Summary> summaries;
};

} // namespace tfaot::tflite
