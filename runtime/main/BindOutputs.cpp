#include "runtime/main/Bindings.h"

#include "runtime/os/Files.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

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

/// A file without a name takes the first output that has no file, if there is a first. One that
/// takes the rest has their names in it, so their order does not matter.
std::optional<size_t> findNextOutput(const NamedFile &file, bool takesTheRest,
                                     const Bindings &bindings, Error &error) {
  const Ports &outputs = bindings.outputs;
  auto isLeft = [&](size_t output) { return !hasFile(output, bindings.outputFiles); };
  const size_t *next = std::ranges::find_if(outputs.order, isLeft);
  if (next == outputs.order.end())
    error.fail("no output is left for '%s': the model has %zu", file.path, outputs.size());
  else if (takesTheRest || next < outputs.order.begin() + outputs.positioned ||
           std::none_of(next + 1, outputs.order.end(), isLeft))
    return *next;
  else
    error.fail("'%s' could be for any of the outputs %s, which have no order; use --output "
               "NAME=FILE, or write them all to one .npz or .json file",
               file.path, outputs.listNames(isLeft).data());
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
  if (!canBeWritten(file) && (file.format != FileFormat::Unknown || !os::isStream(file.path)))
    return error.fail("'%s' has the ending of a format that is not written; use .npy, .npz, .json, "
                      ".csv, .tsv, .png or .raw, or a prefix such as npy: before the name",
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

} // namespace

bool bindOutputs(const Options &options, Bindings &bindings, Error &error) {
  const NamedFile *lastBare = nullptr;
  for (const NamedFile &file : options.outputs)
    lastBare = file.tensor ? lastBare : &file;
  const NamedFile *bundle = lastBare && lastBare->isBundle() ? lastBare : nullptr;
  Array<OutputBinding> &bound = bindings.outputFiles;
  for (bool isNamed : {true, false})
    for (const NamedFile &file : options.outputs) {
      if (file.tensor.has_value() != isNamed)
        continue;
      std::optional<size_t> output =
          isNamed ? file.tensor : findNextOutput(file, &file == bundle, bindings, error);
      if (!output || !checkOutputFile(file, options, error) ||
          !bindOutput(file, *output, bound, error))
        return false;
    }
  for (size_t output : bindings.outputs.order)
    if (bundle && !hasFile(output, bound) && !bindOutput(*bundle, output, bound, error))
      return false;
  return !options.saveState ||
         checkReplaceable(options.saveState, /*isState=*/true, options, error);
}

} // namespace tfaot::runtime
