#include "compiler/frontends/tensorflow/boundary/Signature.h"

#include "compiler/frontends/Errors.h"

#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace tfaot::importer {

static std::map<StringRef, Signature> listSignatures(const proto::MetaGraphDef &meta) {
  std::map<StringRef, Signature> signatures;
  for (const auto &entry : meta.signature_def()) {
    // These name ops for the loader to run.
    if (entry.key().starts_with("__saved_model_"))
      continue;
    Signature &signature = signatures[entry.key()];
    if (!entry.key().empty())
      signature.name = entry.key();
    for (const auto &input : entry.value().inputs())
      signature.inputs[input.key()] = input.value();
    for (const auto &output : entry.value().outputs())
      signature.outputs[output.key()] = output.value();
  }
  return signatures;
}

/// Whether two inputs are one tensor, so that the signature cannot be fed.
static bool repeatsAnInput(const Signature &signature) {
  StringSet<> tensors;
  return any_of(make_second_range(signature.inputs), [&](const auto &input) {
    return !input.name().empty() && !tensors.insert(input.name()).second;
  });
}

/// Whether the options give the outputs, and every name in them is that of a tensor.
static bool namesOnlyTensors(const ImportOptions &options, const FlatGraph &graph,
                             const Signature &signature) {
  bool isFaulty = repeatsAnInput(signature);
  auto isTensor = [&](StringRef name, const Signature::Tensors &keys) {
    return graph.find(name) && (isFaulty || !keys.contains(name));
  };
  auto isInput = [&](const auto &input) { return isTensor(input.name, signature.inputs); };
  auto isOutput = [&](StringRef name) { return isTensor(name, signature.outputs); };
  return !options.outputs.empty() && all_of(options.outputs, isOutput) &&
         all_of(options.inputs, isInput) && all_of(options.pins, isInput);
}

Expected<std::vector<Signature>> chooseSignatures(const proto::MetaGraphDef &meta,
                                                  const FlatGraph &graph,
                                                  const ImportOptions &options) {
  std::map<StringRef, Signature> signatures = listSignatures(meta);
  std::string choices = quoteAll(make_first_range(signatures));
  std::vector<Signature> chosen;
  chosen.reserve(options.parts.size() + options.signatures.size());
  for (const ImportOptions::Part &part : options.parts)
    chosen.push_back({part.name});
  for (const std::string &name : options.signatures) {
    if (!signatures.contains(name))
      return refuse("the model has no signature {0}; it has {1}", quote(name), choices);
    // Its outputs are all that says which nodes it runs.
    if (signatures[name].outputs.empty() && options.outputs.empty())
      return refuse("the signature {0} has no outputs; let it return a tensor, or name what it "
                    "runs with --output",
                    quote(name));
    chosen.push_back(signatures[name]);
  }
  if (!chosen.empty())
    return chosen;

  auto usual = signatures.size() == 1 ? signatures.begin() : signatures.find("serving_default");
  bool hasUsual = usual != signatures.end();
  if (signatures.empty() ||
      namesOnlyTensors(options, graph, hasUsual ? usual->second : Signature()))
    return std::vector{Signature()};
  if (!hasUsual)
    return refuse("the model has several signatures; choose with --signature among {0}", choices);
  return std::vector{usual->second};
}

ImportOptions optionsFor(const Signature &signature, ArrayRef<Signature> chosen,
                         ImportOptions options) {
  for (const ImportOptions::Part &part : options.parts)
    if (part.name == signature.name)
      std::tie(options.inputs, options.outputs) = std::tie(part.inputs, part.outputs);
  auto isForeign = [&](StringRef name, Signature::Tensors Signature::*side) {
    auto hasKey = [&](const Signature &any) { return (any.*side).contains(name); };
    return !hasKey(signature) && any_of(chosen, hasKey);
  };
  auto isForeignInput = [&](const auto &input) {
    return isForeign(input.name, &Signature::inputs);
  };
  std::erase_if(options.inputs, isForeignInput);
  std::erase_if(options.pins, isForeignInput);
  std::erase_if(options.outputs,
                [&](StringRef name) { return isForeign(name, &Signature::outputs); });
  return options;
}

} // namespace tfaot::importer
