#include "compiler/frontends/tensorflow/boundary/Order.h"

#include "compiler/frontends/Positions.h"
#include "compiler/frontends/tensorflow/graph/Sinks.h"

using namespace llvm;

namespace tfaot::importer {
namespace {

using NameList = std::vector<std::string>;

/// The function that a node calls, or an empty name.
StringRef calleeName(const proto::NodeDef &node) {
  if (hasTrait(node.op(), Trait::Call))
    for (const proto::AttrEntry &entry : node.attr())
      if (entry.key() == "f")
        return entry.value().func().name();
  return "";
}

/// Counts tensors in the order that TensorFlow flattens them. Returns false on reaching some that
/// have no position: those of a dict, which it sorts, or the parts of a sparse or ragged tensor.
bool countPositional(const proto::StructuredValue &value, int &count) {
  auto visit = [&](const proto::StructuredValue &part) { return countPositional(part, count); };
  auto visitPair = [&](const proto::StructuredValue::Pair &pair) { return visit(pair.value()); };
  count += value.has_tensor_spec_value() || value.has_bounded_tensor_spec_value() ? 1 : 0;
  return !value.has_type_spec_value() && value.dict_value().fields_size() <= 1 &&
         all_of(value.dict_value().fields(), visitPair) &&
         all_of(value.named_tuple_value().values(), visitPair) &&
         all_of(value.list_value().values(), visit) && all_of(value.tuple_value().values(), visit);
}

/// TensorFlow numbers the elements of a list `x`, `x_1` and so on. Empty for other names.
NameList sortByNumber(ArrayRef<std::string> names) {
  std::map<unsigned, std::string> numbered;
  SmallVector<StringRef> stems;
  for (StringRef name : names) {
    auto [stem, digits] = name.rsplit('_');
    unsigned number = 0;
    stems.push_back(to_integer(digits, number, 10) ? stem : name);
    numbered.try_emplace(number, name);
  }
  if (numbered.size() != names.size() || !all_equal(stems))
    return {};
  return {make_second_range(numbered).begin(), make_second_range(numbered).end()};
}

/// A signature of TensorFlow 2 calls a wrapper with its inputs sorted by key. The wrapper calls the
/// author's function, whose arguments and results the object graph describes.
class WrappedFunction {
public:
  WrappedFunction(const proto::NodeDef &outerCall, const proto::FunctionDefLibrary &library,
                  const proto::SavedObjectGraph &objects) {
    auto wrapper = find_if(library.function(), [&](const proto::FunctionDef &function) {
      return function.signature().name() == calleeName(outerCall);
    });
    if (wrapper == library.function().end())
      return;
    auto calls = make_filter_range(
        wrapper->node_def(), [](const proto::NodeDef &node) { return !calleeName(node).empty(); });
    if (!hasSingleElement(calls))
      return;
    StringMap<StringRef> tensors;
    for (auto [parameter, tensor] : zip(wrapper->signature().input_arg(), outerCall.input()))
      tensors[parameter.name()] = tensor;
    for (const std::string &parameter : calls.begin()->input())
      arguments.push_back(tensors.lookup(parameter));
    for (const auto &entry : objects.concrete_functions())
      if (entry.key() == calleeName(*calls.begin()))
        structure = &entry.value();
  }

  /// The graph's tensors that it takes by position.
  ArrayRef<StringRef> positionalArguments() const {
    // The signature is the pair of Python's `args` and `kwargs`.
    const auto &pair = structure->canonicalized_input_signature().tuple_value().values();
    int count = 0;
    if (!pair.empty())
      countPositional(pair[0], count);
    return ArrayRef(arguments).take_front(count);
  }

  /// Empty unless it returns a named tuple.
  NameList resultFields() const {
    NameList fields;
    for (const auto &field : structure->output_signature().named_tuple_value().values())
      fields.push_back(field.key());
    return fields;
  }

private:
  SmallVector<StringRef> arguments;
  const proto::SavedConcreteFunction *structure = &proto::SavedConcreteFunction::default_instance();
};

Order orderOfSignature(const Signature &signature, const FlatGraph &graph,
                       const proto::FunctionDefLibrary &library,
                       const proto::SavedObjectGraph &objects) {
  auto keys = make_first_range(signature.outputs);
  Order order;
  // The number of a layer, as in `dense_2`, is no position.
  if (all_of(keys, [](StringRef key) { return key.starts_with("output_"); }))
    order.outputs = sortByNumber(NameList(keys.begin(), keys.end()));
  std::optional<Port> call = graph.find(signature.outputs.begin()->second.name());
  if (!call)
    return order;
  WrappedFunction function(*graph[call->node].def, library, objects);
  if (NameList fields = function.resultFields(); !fields.empty())
    order.outputs = fields;

  DenseMap<NodeId, StringRef> keyOf;
  for (const auto &[key, tensor] : signature.inputs)
    if (std::optional<Port> port = graph.find(tensor.name()))
      keyOf[port->node] = key;
  for (StringRef tensor : function.positionalArguments()) {
    std::optional<Port> port = graph.find(tensor);
    if (!port || !keyOf.contains(port->node))
      break;
    order.inputs.emplace_back(keyOf[port->node]);
  }
  return order;
}

/// A graph has its nodes in the order that they were made.
Order orderOfGraph(const FlatGraph &graph) {
  Order order;
  for (NodeId id : graph.ids())
    if (graph[id].role == Role::Placeholder)
      order.inputs.emplace_back(graph[id].name());
  for (NodeId id : findSinks(graph))
    order.outputs.emplace_back(graph[id].name());
  bool isFrozenFunction = is_contained(order.outputs, "Identity");
  if (!isFrozenFunction)
    return order;
  // It may have taken a dict, or have been a signature.
  if (is_sorted(order.inputs))
    order.inputs = sortByNumber(order.inputs);
  order.outputs = sortByNumber(order.outputs);
  return order;
}

} // namespace

Order findRecordedOrder(const Signature &signature, const FlatGraph &graph,
                        const proto::FunctionDefLibrary &library,
                        const proto::SavedObjectGraph &objects) {
  if (!signature.outputs.empty())
    return orderOfSignature(signature, graph, library, objects);
  // The placeholders of a TensorFlow 2 model follow its sorted keys.
  return objects.concrete_functions().empty() ? orderOfGraph(graph) : Order();
}

Order chooseOrder(const Order &recorded, const FlatGraph &graph, const Boundary &boundary,
                  const ImportOptions &options) {
  NameList inputs;
  for (NodeId id : boundary.inputs)
    inputs.emplace_back(graph[id].name());
  return {choosePositions(inputs, options.inputs.size(), recorded.inputs),
          choosePositions(boundary.outputNames, options.outputs.size(), recorded.outputs)};
}

} // namespace tfaot::importer
