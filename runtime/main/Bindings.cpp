#include "runtime/main/Bindings.h"

#include "runtime/os/Files.h"
#include "runtime/support/Tensors.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

using NameList = Text<2048>;

void appendName(NameList &list, const char *name) {
  list.append("%s'%s'", list.empty() ? "" : ", ", name);
}

/// A node's name stands for its first output.
std::string_view withoutFirstOutput(std::string_view name) {
  if (name.ends_with(":0"))
    name.remove_suffix(2);
  return name;
}

std::optional<size_t> findTensor(const Array<tfaot_tensor> &tensors, std::string_view name,
                                 const char *role, Error &error) {
  std::optional<size_t> found;
  NameList names;
  for (size_t index = 0; index < tensors.size(); ++index) {
    if (tensors[index].name == name)
      return index;
    if (withoutFirstOutput(tensors[index].name) == withoutFirstOutput(name))
      found = index;
    appendName(names, tensors[index].name);
  }
  if (!found)
    error.fail("the model has no %s '%.*s'; it has %s", role, static_cast<int>(name.size()),
               name.data(), names.empty() ? "none" : names.data());
  return found;
}

bool chooseSignature(const char *name, size_t &signature, Error &error) {
  tfaot_model_info model;
  tfaot_describe_model(&model);
  NameList names;
  for (signature = 0; signature < model.signature_count; ++signature) {
    tfaot_signature_info info;
    tfaot_describe_signature(signature, &info);
    if (name ? strcmp(name, info.name) == 0 : model.signature_count == 1)
      return true;
    appendName(names, info.name);
  }
  if (name)
    return error.fail("the model has no signature '%s'; it has %s", name, names.data());
  return error.fail("choose a signature with --signature; the model has %s", names.data());
}

bool describeAll(decltype(tfaot_describe_input) describe, size_t signature,
                 Array<tfaot_tensor> &tensors) {
  for (tfaot_tensor tensor; describe(signature, tensors.size(), &tensor) == TFAOT_OK;)
    if (!tensors.push(tensor))
      return false;
  return true;
}

bool bindInputs(const Options &options, Bindings &bindings, Error &error) {
  Array<const char *> &paths = bindings.inputPaths;
  if (!describeAll(tfaot_describe_input, bindings.signature, bindings.inputs) ||
      !paths.resize(bindings.inputs.size()))
    return error.outOfMemory();
  std::ranges::fill(paths, nullptr);
  if ((options.bench || options.selfTest) && options.inputs.empty())
    return true;

  for (const NamedFile &file : options.inputs) {
    if (file.name.empty())
      continue;
    std::optional<size_t> input = findTensor(bindings.inputs, file.name, "input", error);
    if (!input)
      return false;
    if (std::exchange(paths[*input], file.path))
      return error.fail("input '%s' is given twice", bindings.inputs[*input].name);
  }
  for (auto [name, path] : options.inputs) {
    if (!name.empty())
      continue;
    const char **unfilled = std::ranges::find(paths, nullptr);
    if (unfilled == paths.end())
      return error.fail("no input is left for '%s': the model has %zu. To write an output, use "
                        "--output FILE",
                        path, paths.size());
    *unfilled = path;
  }
  if (const char **unfilled = std::ranges::find(paths, nullptr); unfilled != paths.end()) {
    const tfaot_tensor &input = bindings.inputs[unfilled - paths.begin()];
    return error.fail("input '%s' (%s, %s) is missing; give a .npy file, or --input %s=FILE",
                      input.name, elementInfo(input.type).name, formatShape(shapeOf(input)).data(),
                      input.name);
  }
  return true;
}

bool isSameFile(const char *first, const char *second) {
  os::Path resolved[2];
  os::resolvePath(first, resolved[0]);
  os::resolvePath(second, resolved[1]);
  return strcmp(resolved[0].data(), resolved[1].data()) == 0;
}

/// A file without a name takes the first output that has no file.
std::optional<size_t> findOutput(const NamedFile &file, const Array<tfaot_tensor> &outputs,
                                 const Array<OutputBinding> &bound, Error &error) {
  if (!file.name.empty())
    return findTensor(outputs, file.name, "output", error);
  for (size_t output = 0; output < outputs.size(); ++output)
    if (std::ranges::count(bound, output, &OutputBinding::output) == 0)
      return output;
  error.fail("no output is left for '%s': the model has %zu", file.path, outputs.size());
  return std::nullopt;
}

bool bindOutput(const NamedFile &file, const Array<tfaot_tensor> &outputs,
                Array<OutputBinding> &bound, Error &error) {
  std::optional<size_t> output = findOutput(file, outputs, bound, error);
  if (!output)
    return false;
  for (const OutputBinding &earlier : bound)
    if (earlier.output != *output && !os::isStream(file.path) &&
        isSameFile(earlier.path, file.path))
      return error.fail("two outputs would be written to '%s'; give each its own file", file.path);
  return bound.push({*output, file.path}) || error.outOfMemory();
}

bool bindOutputs(const Options &options, Bindings &bindings, Error &error) {
  Array<tfaot_tensor> outputs;
  if (!describeAll(tfaot_describe_output, bindings.signature, outputs))
    return error.outOfMemory();
  bindings.outputCount = outputs.size();
  for (const NamedFile &file : options.outputs)
    if (os::isStandardOutput(file.path) && (options.json || options.bench || options.profile))
      return error.fail("an output cannot go to %s with --json, --bench or --profile, which print "
                        "there too",
                        file.path);
  for (const NamedFile &file : options.outputs)
    if (options.saveState && isSameFile(file.path, options.saveState))
      return error.fail("an output and the state would both be written to '%s'", file.path);
  for (bool isNamed : {true, false})
    for (const NamedFile &file : options.outputs)
      if (file.name.empty() != isNamed && !bindOutput(file, outputs, bindings.outputFiles, error))
        return false;
  return true;
}

} // namespace

bool bindFiles(const Options &options, Bindings &bindings, Error &error) {
  return chooseSignature(options.signature, bindings.signature, error) &&
         bindInputs(options, bindings, error) && bindOutputs(options, bindings, error);
}

} // namespace tfaot::runtime
