#include "compiler/frontends/tensorflow/schema/OpDefinitions.h"

#include "llvm/ADT/StringExtras.h"

#include <google/protobuf/text_format.h>

using namespace llvm;

namespace tfaot::importer {
namespace {

/// The top of Registry.inc gives the syntax of the fields.
struct RegisteredOp {
  const char *name, *inputs, *outputs, *attributes;
  bool isStateful;
};

constexpr RegisteredOp kRegistry[] = {
#include "Registry.inc"
};

const RegisteredOp *findRegistered(StringRef name) {
  const RegisteredOp *found =
      partition_point(kRegistry, [&](const RegisteredOp &op) { return op.name < name; });
  return found != std::end(kRegistry) && found->name == name ? found : nullptr;
}

SmallVector<StringRef> splitList(StringRef list) {
  SmallVector<StringRef> items;
  list.split(items, "; ", /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return items;
}

void parseAttribute(StringRef text, proto::OpDef::AttrDef &attribute) {
  auto [declaration, value] = text.split(" = ");
  auto [name, kind] = declaration.split(": ");
  attribute.set_name(name.str());
  attribute.set_type(kind.str());
  if (!value.empty() && !google::protobuf::TextFormat::ParseFromString(
                            value.str(), attribute.mutable_default_value()))
    report_fatal_error("the registry has a default that does not parse: " + text);
}

/// `op` has its attributes already.
void parseArgument(StringRef text, const proto::OpDef &op, proto::OpDef::ArgDef &argument) {
  auto [name, type] = text.split(": ");
  argument.set_name(name.str());
  argument.set_is_ref(type.consume_front("&"));
  if (auto [count, element] = type.split('*'); !element.empty()) {
    argument.set_number_attr(count.str());
    type = element;
  }
  auto attribute = find_if(op.attr(), [&](const auto &any) { return any.name() == type; });
  if (attribute == op.attr().end()) {
    proto::DataType fixed = proto::DT_INVALID;
    proto::DataType_Parse(type.str(), &fixed);
    argument.set_type(fixed);
  } else if (attribute->type() == "type") {
    argument.set_type_attr(type.str());
  } else {
    argument.set_type_list_attr(type.str());
  }
}

proto::OpDef parseOp(const RegisteredOp &registered) {
  proto::OpDef op;
  op.set_name(registered.name);
  op.set_is_stateful(registered.isStateful);
  for (StringRef text : splitList(registered.attributes))
    parseAttribute(text, *op.add_attr());
  for (StringRef text : splitList(registered.inputs))
    parseArgument(text, op, *op.add_input_arg());
  for (StringRef text : splitList(registered.outputs))
    parseArgument(text, op, *op.add_output_arg());
  return op;
}

} // namespace

OpDefinitions::OpDefinitions(const proto::OpList &fileOps,
                             const proto::FunctionDefLibrary &library) {
  for (const proto::OpDef &op : fileOps.op())
    if (!findRegistered(op.name()))
      definitions[op.name()] = op;
  for (const proto::FunctionDef &function : library.function())
    definitions[function.signature().name()] = function.signature();
}

const proto::OpDef *OpDefinitions::find(StringRef op) const {
  if (auto known = definitions.find(op); known != definitions.end())
    return &known->second;
  const RegisteredOp *registered = findRegistered(op);
  return registered ? &(definitions[op] = parseOp(*registered)) : nullptr;
}

} // namespace tfaot::importer
