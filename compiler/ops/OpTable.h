// Every supported TensorFlow op. An entry holds an op's defaults, its shape rule and its lowering,
// and knows no target.

#pragma once

#include "compiler/ops/Node.h"

#include <functional>
#include <map>

namespace tfaot {

struct OpEntry {
  /// Says that an input must have this rank, which gives one to a placeholder without a shape.
  OpEntry &needsRank(size_t input, int64_t rank) {
    inputRanks[input] = rank;
    return *this;
  }
  /// Says that the result has the rank of its highest input, so such a need passes through it.
  OpEntry &keepsRank() {
    passesRank = true;
    return *this;
  }
  /// Says that it is lowered even if some inputs are dead.
  OpEntry &takesDeadInputs() {
    mergesBranches = true;
    return *this;
  }

  std::function<Results(const Node &)> lower;
  std::map<size_t, int64_t> inputRanks;
  bool passesRank = false;
  bool mergesBranches = false;
};

class OpTable {
public:
  static const OpTable &get();

  OpEntry &add(llvm::StringRef kind, std::function<Results(const Node &)> lower);
  /// Null if the op is not supported.
  const OpEntry *find(llvm::StringRef kind) const;
  /// In alphabetical order.
  std::vector<std::string> kinds() const;

private:
  std::map<std::string, OpEntry, std::less<>> entries;
};

// One for each family in families/.
void addActivationOps(OpTable &ops);
void addArithmeticOps(OpTable &ops);
void addBasicOps(OpTable &ops);
void addBitOps(OpTable &ops);
void addBoxOps(OpTable &ops);
void addConvolutionOps(OpTable &ops);
void addDiagonalOps(OpTable &ops);
void addEinsumOps(OpTable &ops);
void addGatherOps(OpTable &ops);
void addJoinOps(OpTable &ops);
void addListOps(OpTable &ops);
void addLogicOps(OpTable &ops);
void addLossOps(OpTable &ops);
void addMatMulOps(OpTable &ops);
void addNormalizationOps(OpTable &ops);
void addPatternOps(OpTable &ops);
void addPermutationOps(OpTable &ops);
void addPoolOps(OpTable &ops);
void addQuantizationOps(OpTable &ops);
void addRankingOps(OpTable &ops);
void addReductionOps(OpTable &ops);
void addResizeOps(OpTable &ops);
void addScatterOps(OpTable &ops);
void addSegmentOps(OpTable &ops);
void addSelectionOps(OpTable &ops);
void addShapeOps(OpTable &ops);
void addSliceOps(OpTable &ops);
void addUnaryOps(OpTable &ops);
void addUniqueOps(OpTable &ops);

} // namespace tfaot
