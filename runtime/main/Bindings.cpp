#include "runtime/main/Bindings.h"

#include "runtime/main/formats/Members.h"
#include "runtime/os/Files.h"
#include "runtime/support/Tensors.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

using NameList = Text<2048>;

void appendName(NameList &list, const char *name) {
  list.append("%s'%s'", list.empty() ? "" : ", ", name);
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
  Array<const NamedFile *> &files = bindings.inputFiles;
  if (!describeAll(tfaot_describe_input, bindings.signature, bindings.inputs) ||
      !files.resize(bindings.inputs.size()))
    return error.outOfMemory();
  std::ranges::fill(files, nullptr);
  if ((options.bench || options.selfTest) && options.inputs.empty())
    return true;

  for (const NamedFile &file : options.inputs) {
    if (file.name.empty())
      continue;
    std::optional<size_t> input = findTensor(bindings.inputs, file.name, "input", error);
    if (!input)
      return false;
    if (std::exchange(files[*input], &file))
      return error.fail("input '%s' is given twice", bindings.inputs[*input].name);
  }
  const NamedFile *lastBare = nullptr;
  for (const NamedFile &file : options.inputs) {
    if (!file.name.empty())
      continue;
    const NamedFile **unfilled = std::ranges::find(files, nullptr);
    if (unfilled == files.end())
      return error.fail("no input is left for '%s': the model has %zu. To write an output, use "
                        "--output FILE",
                        file.path, files.size());
    *unfilled = lastBare = &file;
  }
  for (size_t index = 0; index < files.size(); ++index) {
    const tfaot_tensor &input = bindings.inputs[index];
    if (!files[index] && lastBare && lastBare->isBundle())
      files[index] = lastBare;
    if (!files[index])
      return error.fail("input '%s' (%s, %s) is missing; give a file, or --input %s=FILE",
                        input.name, elementInfo(input.type).name,
                        formatShape(shapeOf(input)).data(), input.name);
  }
  return true;
}

bool isSameFile(const char *first, const char *second) {
  os::Path resolved[2];
  os::resolvePath(first, resolved[0]);
  os::resolvePath(second, resolved[1]);
  return strcmp(resolved[0].data(), resolved[1].data()) == 0;
}

bool holdsOutput(const OutputBinding &binding, size_t output) {
  return std::ranges::count(binding.outputs, output) > 0;
}

bool hasFile(size_t output, const Array<OutputBinding> &bound) {
  return std::ranges::any_of(bound, [&](const auto &file) { return holdsOutput(file, output); });
}

/// A file without a name takes the first output that has no file.
std::optional<size_t> findOutput(const NamedFile &file, const Array<tfaot_tensor> &outputs,
                                 const Array<OutputBinding> &bound, Error &error) {
  if (!file.name.empty())
    return findTensor(outputs, file.name, "output", error);
  for (size_t output = 0; output < outputs.size(); ++output)
    if (!hasFile(output, bound))
      return output;
  error.fail("no output is left for '%s': the model has %zu", file.path, outputs.size());
  return std::nullopt;
}

bool bindOutput(const FileName &file, size_t output, Array<OutputBinding> &bound, Error &error) {
  for (OutputBinding &earlier : bound) {
    bool canShare = file.isBundle() && file.format == earlier.file.format;
    if ((os::isStream(file.path) && !canShare) || !isSameFile(earlier.file.path, file.path))
      continue;
    if (holdsOutput(earlier, output))
      return true;
    if (!canShare)
      return error.fail("two outputs would be written to '%s'; give each its own file, or use "
                        ".npz or .json",
                        file.path);
    return earlier.outputs.push(output) || error.outOfMemory();
  }
  return (bound.push({file}) && bound.end()[-1].outputs.push(output)) || error.outOfMemory();
}

/// An output may take an input's place, to feed the next call. Nothing else makes sense.
bool checkReplaceable(const char *path, bool isState, const Options &options, Error &error) {
  auto replaces = [&](const char *other) { return other && isSameFile(path, other); };
  auto refuse = [&](const char *what) {
    return error.fail("writing '%s' would destroy %s; choose another name", path, what);
  };
  if (os::isStream(path))
    return true;
  // A bare name was found on PATH, and not in this folder.
  if ((strchr(options.program, '/') || strchr(options.program, '\\')) && replaces(options.program))
    return refuse("this executable");
  if (options.labels && replaces(parseFileName(options.labels).path))
    return refuse("the labels");
  if (isState)
    return std::ranges::none_of(options.inputs, replaces, &NamedFile::path) || refuse("an input");
  return !replaces(options.loadState) || refuse("the state");
}

bool checkOutputFile(const NamedFile &file, const Options &options, Error &error) {
  if (file.format == FileFormat::Jpeg || file.format == FileFormat::Wav)
    return error.fail("'%s': JPEG and WAV are only read; write .png, .npy, .npz, .json or .csv",
                      file.path);
  if (os::isStandardOutput(file.path) &&
      (options.json || options.bench || options.profile || options.top))
    return error.fail("an output cannot go to %s with --json, --bench, --profile or --top, which "
                      "print there too",
                      file.path);
  if (options.saveState && isSameFile(file.path, options.saveState))
    return error.fail("an output and the state would both be written to '%s'", file.path);
  return checkReplaceable(file.path, /*isState=*/false, options, error);
}

bool bindOutputs(const Options &options, Bindings &bindings, Error &error) {
  Array<tfaot_tensor> outputs;
  if (!describeAll(tfaot_describe_output, bindings.signature, outputs))
    return error.outOfMemory();
  bindings.outputCount = outputs.size();
  Array<OutputBinding> &bound = bindings.outputFiles;
  const NamedFile *last = nullptr;
  for (bool isNamed : {true, false})
    for (const NamedFile &file : options.outputs) {
      if (file.name.empty() == isNamed)
        continue;
      std::optional<size_t> output = findOutput(file, outputs, bound, error);
      if (!output || !checkOutputFile(file, options, error) ||
          !bindOutput(file, *output, bound, error))
        return false;
      last = &file;
    }
  bool takesTheRest = last && last->name.empty() && last->isBundle();
  for (size_t output = 0; takesTheRest && output < outputs.size(); ++output)
    if (!hasFile(output, bound) && !bindOutput(*last, output, bound, error))
      return false;
  return true;
}

} // namespace

bool bindFiles(const Options &options, Bindings &bindings, Error &error) {
  return chooseSignature(options.signature, bindings.signature, error) &&
         bindInputs(options, bindings, error) && bindOutputs(options, bindings, error) &&
         (!options.saveState ||
          checkReplaceable(options.saveState, /*isState=*/true, options, error));
}

} // namespace tfaot::runtime
