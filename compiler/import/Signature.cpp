#include "compiler/import/Signature.h"

#include "compiler/import/Errors.h"

using namespace llvm;

namespace tfaot::importer {

static std::map<StringRef, Signature> listSignatures(const proto::MetaGraphDef &meta) {
  std::map<StringRef, Signature> signatures;
  for (const auto &entry : meta.signature_def()) {
    // These name ops for the loader to run.
    if (entry.key().starts_with("__saved_model_"))
      continue;
    Signature &signature = signatures[entry.key()];
    for (const auto &input : entry.value().inputs())
      signature.inputs[input.key()] = input.value();
    for (const auto &output : entry.value().outputs())
      signature.outputs[output.key()] = output.value();
  }
  return signatures;
}

/// Whether the options give the outputs, and every name in them is that of a tensor.
static bool namesOnlyTensors(const ImportOptions &options, const FlatGraph &graph,
                             const Signature &signature) {
  auto isTensor = [&](StringRef name, const Signature::Tensors &keys) {
    return graph.find(name) && !keys.contains(name);
  };
  auto isInput = [&](const auto &input) { return isTensor(input.name, signature.inputs); };
  auto isOutput = [&](StringRef name) { return isTensor(name, signature.outputs); };
  return !options.outputs.empty() && all_of(options.outputs, isOutput) &&
         all_of(options.inputs, isInput) && all_of(options.pins, isInput);
}

Expected<Signature> chooseSignature(const proto::MetaGraphDef &meta, const FlatGraph &graph,
                                    const ImportOptions &options) {
  std::map<StringRef, Signature> signatures = listSignatures(meta);
  std::string choices = quoteAll(make_first_range(signatures));
  if (!options.signature.empty()) {
    if (!signatures.contains(options.signature))
      return refuse("the model has no signature {0}; it has {1}", quote(options.signature),
                    choices);
    return signatures[options.signature];
  }

  auto usual = signatures.size() == 1 ? signatures.begin() : signatures.find("serving_default");
  bool hasUsual = usual != signatures.end();
  if (signatures.empty() ||
      namesOnlyTensors(options, graph, hasUsual ? usual->second : Signature()))
    return Signature();
  if (!hasUsual)
    return refuse("the model has several signatures; choose with --signature among {0}", choices);
  return usual->second;
}

} // namespace tfaot::importer
