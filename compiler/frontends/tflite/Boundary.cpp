#include "compiler/frontends/tflite/Boundary.h"

#include "compiler/frontends/Errors.h"
#include "compiler/frontends/tensorflow/proto/Types.h"

#include "llvm/ADT/StringSet.h"

using namespace llvm;
using tfaot::importer::quote;
using tfaot::importer::quoteAll;
using tfaot::importer::refuse;

namespace tfaot::tflite {
namespace {

using Keys = SignatureDef::Keys;

bool hasKey(const Keys &keys, StringRef name) { return is_contained(make_first_range(keys), name); }

Expected<std::vector<SignatureDef>> chooseSignatures(const Model &model,
                                                     const ImportOptions &options) {
  auto names =
      map_range(model.signatures, [](const SignatureDef &any) -> StringRef { return any.name; });
  auto named = [&](StringRef name) {
    return find_if(model.signatures, [&](const SignatureDef &any) { return any.name == name; });
  };
  std::vector<SignatureDef> chosen;
  for (const std::string &name : options.signatures) {
    if (named(name) == model.signatures.end())
      return refuse("the model has no signature {0}; it has {1}", quote(name), quoteAll(names));
    chosen.push_back(*named(name));
  }
  if (!chosen.empty())
    return chosen;
  if (model.signatures.empty())
    return std::vector{SignatureDef{"", 0}};
  auto usual = model.signatures.size() == 1 ? model.signatures.begin() : named("serving_default");
  if (usual == model.signatures.end())
    return refuse("the model has several signatures; choose with --signature among {0}",
                  quoteAll(names));
  return std::vector{*usual};
}

/// A subgraph's inputs or outputs in its own order, under a signature's keys where it has them.
Keys namePorts(const Subgraph &subgraph, ArrayRef<TensorId> ports, const Keys &keys) {
  DenseMap<TensorId, SmallVector<StringRef, 1>> keysOf;
  for (const auto &[key, id] : reverse(keys))
    keysOf[id].push_back(key);
  Keys named;
  StringSet<> taken;
  for (TensorId id : ports) {
    std::string name =
        keysOf[id].empty() ? subgraph.tensors[id].name : keysOf[id].pop_back_val().str();
    while (!taken.insert(name).second)
      name += formatv("_{0}", named.size());
    named.emplace_back(name, id);
  }
  return named;
}

/// `spelling` is one of `ports`, or else a tensor's name, whose `:0` may be left out.
Expected<TensorId> resolve(const Subgraph &subgraph, const Keys &ports, StringRef spelling) {
  for (const auto &[name, id] : ports)
    if (name == spelling)
      return id;
  StringRef plain = spelling;
  plain.consume_back(":0");
  for (const std::string &name : {spelling.str(), plain.str(), (plain + ":0").str()}) {
    auto found = filter_to_vector(seq(static_cast<TensorId>(subgraph.tensors.size())),
                                  [&](TensorId id) { return subgraph.tensors[id].name == name; });
    if (found.size() > 1)
      return refuse("the model has {0} tensors named {1}", found.size(), quote(name));
    if (!found.empty())
      return found.front();
  }
  return refuse("the model has no tensor {0}; its own are {1}", quote(spelling),
                quoteAll(make_first_range(ports)));
}

/// As with the interpreter's `resize_tensor_input`, a given size replaces even a fixed one.
Expected<std::vector<int64_t>> chooseShape(const ImportOptions::Input &input,
                                           const TensorInfo &tensor) {
  if (!input.shape)
    return tensor.shapeSignature;
  std::vector<int64_t> shape = *input.shape;
  if (tensor.shape.empty() && !tensor.source->has_rank())
    return shape;
  if (shape.size() != tensor.shape.size())
    return refuse("input {0} is given the shape {1}, but the model has {2}", quote(input.name),
                  importer::formatShape(shape), importer::formatShape(tensor.shapeSignature));
  for (auto [size, known] : zip_equal(shape, tensor.shapeSignature))
    size = size == importer::kDynamicDim ? known : size;
  return shape;
}

class BoundaryFinder {
public:
  BoundaryFinder(const Model &model, const SignatureDef &signature, ArrayRef<SignatureDef> chosen)
      : subgraph(model.subgraphs[signature.subgraph]), signature(signature), chosen(chosen),
        inputs(namePorts(subgraph, subgraph.inputs, signature.inputs)),
        outputs(namePorts(subgraph, subgraph.outputs, signature.outputs)),
        boundary{signature.name.empty() ? "main" : signature.name, signature.subgraph} {}

  Expected<Boundary> find(const ImportOptions &options) {
    for (const ImportOptions::Input &input : options.inputs)
      if (Error error = addStatedInput(input))
        return error;
    for (const ImportOptions::Pin &pin : options.pins)
      if (!isForeign(pin.name, &SignatureDef::inputs))
        if (Error error = cut(pin.name).moveInto(boundary.pins.emplace_back(pin).tensor))
          return error;
    if (Error error = findOutputs(options.outputs))
      return error;
    addOwnInputs(options.outputs.empty());
    return std::move(boundary);
  }

private:
  /// Whether it is a key of other signatures only.
  bool isForeign(StringRef name, Keys SignatureDef::*side) const {
    return !hasKey(signature.*side, name) &&
           any_of(chosen, [&](const SignatureDef &other) { return hasKey(other.*side, name); });
  }

  Expected<TensorId> cut(StringRef spelling) {
    Expected<TensorId> id = resolve(subgraph, inputs, spelling);
    if (id && !spellings.try_emplace(*id, spelling).second)
      return refuse("{0} is given more than once by --input and --set", quote(spelling));
    return id;
  }

  Error addStatedInput(const ImportOptions::Input &stated) {
    if (isForeign(stated.name, &SignatureDef::inputs))
      return Error::success();
    Boundary::Input &input = boundary.inputs.emplace_back(stated.name);
    input.isRequired = true;
    ++boundary.statedInputs;
    if (Error error = cut(stated.name).moveInto(input.tensor))
      return error;
    return chooseShape(stated, subgraph.tensors[input.tensor]).moveInto(input.shape);
  }

  void addOwnInputs(bool hasOwnOutputs) {
    bool isWhole = hasOwnOutputs && all_of(make_first_range(spellings), [&](TensorId id) {
                     return is_contained(subgraph.inputs, id);
                   });
    for (const auto &[name, id] : inputs) {
      // Old converters list an LSTM's state among the inputs.
      if (subgraph.tensors[id].source->is_variable())
        continue;
      auto [spelling, isNew] = spellings.try_emplace(id, name);
      boundary.recordedInputs.push_back(spelling->second);
      if (isNew)
        boundary.inputs.push_back({name, id, subgraph.tensors[id].shapeSignature, isWhole});
    }
  }

  Error findOutputs(ArrayRef<std::string> stated) {
    for (const std::string &name : stated)
      if (!isForeign(name, &SignatureDef::outputs))
        boundary.outputNames.push_back(name);
    if (boundary.outputNames.empty())
      append_range(boundary.outputNames, make_first_range(outputs));
    if (boundary.outputNames.empty())
      return refuse("the model has no outputs; name one with --output");
    for (const std::string &name : boundary.outputNames)
      if (Error error = resolve(subgraph, outputs, name).moveInto(boundary.outputs.emplace_back()))
        return error;
    return Error::success();
  }

  const Subgraph &subgraph;
  const SignatureDef &signature;
  ArrayRef<SignatureDef> chosen;
  Keys inputs, outputs;
  /// The name of each tensor that is cut.
  DenseMap<TensorId, std::string> spellings;
  Boundary boundary;
};

} // namespace

Expected<std::vector<Boundary>> chooseBoundaries(const Model &model, const ImportOptions &options) {
  Expected<std::vector<SignatureDef>> chosen = chooseSignatures(model, options);
  if (!chosen)
    return chosen.takeError();
  std::vector<Boundary> boundaries;
  for (const SignatureDef &signature : *chosen)
    if (Error error = BoundaryFinder(model, signature, *chosen)
                          .find(options)
                          .moveInto(boundaries.emplace_back()))
      return error;
  return boundaries;
}

} // namespace tfaot::tflite
