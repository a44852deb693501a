#include "compiler/frontends/tflite/Liveness.h"

#include "compiler/frontends/Errors.h"

using namespace llvm;

namespace tfaot::tflite {

constexpr int kMaxDepth = 64;
constexpr int64_t kMaxOperators = 1'000'000;

Expected<Liveness> Liveness::analyze(const Model &model) {
  Liveness liveness;
  for (size_t subgraph : seq(model.subgraphs.size()))
    if (Error error = liveness.summarize(model, subgraph, /*depth=*/0))
      return error;
  return liveness;
}

Error Liveness::summarize(const Model &model, size_t subgraph, int depth) {
  if (summaries.contains(subgraph))
    return Error::success();
  if (depth > kMaxDepth)
    return importer::refuse("the model's subgraphs run themselves, or nest more than {0} deep",
                            kMaxDepth);
  Summary summary;
  for (const Operator &op : model.subgraphs[subgraph].operators) {
    for (size_t callee : op.callees) {
      if (Error error = summarize(model, callee, depth + 1))
        return error;
      summary.operators += summaries[callee].operators;
    }
    summary.hasEffects |= hasEffects(model.subgraphs[subgraph], op);
    if (++summary.operators > kMaxOperators)
      return importer::refuse("the model has over {0} operators, which is the limit",
                              kMaxOperators);
  }
  summaries[subgraph] = summary;
  return Error::success();
}

bool Liveness::hasEffects(const Subgraph &subgraph, const Operator &op) const {
  auto isVariable = [&](TensorId id) {
    return id != kAbsent && subgraph.tensors[id].source->is_variable();
  };
  return op.outputs.empty() || any_of(op.inputs, isVariable) ||
         any_of(op.callees, [&](size_t callee) { return summaries.at(callee).hasEffects; });
}

Liveness::Needs Liveness::findNeeds(const Subgraph &subgraph, ArrayRef<TensorId> given,
                                    ArrayRef<TensorId> outputs) const {
  Needs needs{.tensors = BitVector(subgraph.tensors.size())};
  DenseSet<TensorId> isGiven(from_range, given);
  for (TensorId id : outputs)
    needs.tensors.set(id);
  for (const Operator &op : reverse(subgraph.operators)) {
    if (!hasEffects(subgraph, op) && none_of(op.outputs, [&](TensorId id) {
          return needs.tensors[id] && !isGiven.contains(id);
        }))
      continue;
    needs.operators.push_back(&op);
    for (TensorId id : op.inputs)
      if (id != kAbsent)
        needs.tensors.set(id);
  }
  std::ranges::reverse(needs.operators);
  return needs;
}

} // namespace tfaot::tflite
