#include "compiler/frontends/tflite/Variables.h"

using namespace llvm;

namespace tfaot::tflite {

using schema::BuiltinOperator;

std::string variableName(const Operator &handle) {
  const schema::VarHandleOptions *options = handle.source->builtin_options_as_VarHandleOptions();
  StringRef container = options ? textOf(options->container()) : "";
  StringRef name = options ? textOf(options->shared_name()) : "";
  return container.empty() ? name.str() : (container + "/" + name).str();
}

static void collectAssignments(const Subgraph &subgraph, StringMap<const TensorInfo *> &values) {
  DenseMap<TensorId, std::string> handles;
  for (const Operator &op : subgraph.operators) {
    if (op.code == BuiltinOperator::VAR_HANDLE && !op.outputs.empty())
      handles[op.outputs[0]] = variableName(op);
    if (op.code != BuiltinOperator::ASSIGN_VARIABLE || op.inputs.size() != 2 ||
        op.inputs[1] == kAbsent || !handles.contains(op.inputs[0]))
      continue;
    const TensorInfo &value = subgraph.tensors[op.inputs[1]];
    if (!value.data.empty() || is_contained(value.shape, 0))
      values[handles[op.inputs[0]]] = &value;
    else
      values.erase(handles[op.inputs[0]]);
  }
}

StringMap<const TensorInfo *> findInitialValues(const Model &model) {
  SetVector<size_t> initializers;
  for (const Subgraph &subgraph : model.subgraphs)
    for (const Operator &op : subgraph.operators)
      if (op.code == BuiltinOperator::CALL_ONCE)
        initializers.insert(op.callees[0]);
  StringMap<const TensorInfo *> values;
  for (size_t subgraph : initializers)
    collectAssignments(model.subgraphs[subgraph], values);
  return values;
}

} // namespace tfaot::tflite
