#include "compiler/ops/OpTable.h"

using namespace mlir;
using namespace tfaot;

const OpTable &OpTable::get() {
  static const OpTable table = [] {
    OpTable ops;
    addActivationOps(ops);
    addArithmeticOps(ops);
    addBasicOps(ops);
    addBitOps(ops);
    addBoxOps(ops);
    addConvolutionOps(ops);
    addDiagonalOps(ops);
    addEinsumOps(ops);
    addGatherOps(ops);
    addJoinOps(ops);
    addListOps(ops);
    addLogicOps(ops);
    addLossOps(ops);
    addMatMulOps(ops);
    addNormalizationOps(ops);
    addPatternOps(ops);
    addPermutationOps(ops);
    addPoolOps(ops);
    addQuantizationOps(ops);
    addRankingOps(ops);
    addReductionOps(ops);
    addResizeOps(ops);
    addScatterOps(ops);
    addSegmentOps(ops);
    addSelectionOps(ops);
    addShapeOps(ops);
    addSliceOps(ops);
    addUnaryOps(ops);
    addUniqueOps(ops);
    return ops;
  }();
  return table;
}

OpEntry &OpTable::add(StringRef kind, std::function<Results(const Node &)> lower) {
  auto [entry, isNew] = entries.emplace(kind, OpEntry{std::move(lower)});
  if (!isNew)
    llvm::report_fatal_error("two lowerings of " + kind);
  return entry->second;
}

const OpEntry *OpTable::find(StringRef kind) const {
  auto found = entries.find(std::string_view(kind));
  return found == entries.end() ? nullptr : &found->second;
}

std::vector<std::string> OpTable::kinds() const {
  auto names = llvm::make_first_range(entries);
  return {names.begin(), names.end()};
}
