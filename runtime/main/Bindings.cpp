#include "runtime/main/Bindings.h"

#include "runtime/os/Files.h"

#include <cstring>

namespace tfaot::runtime {
namespace {

bool chooseSignature(const char *name, size_t &signature, Error &error) {
  tfaot_model_info model;
  tfaot_describe_model(&model);
  Text<2048> names;
  for (signature = 0; signature < model.signature_count; ++signature) {
    tfaot_signature_info info;
    tfaot_describe_signature(signature, &info);
    if (name ? strcmp(name, info.name) == 0 : model.signature_count == 1)
      return true;
    names.append("%s'%s'", names.empty() ? "" : ", ", info.name);
  }
  if (name)
    return error.fail("the model has no signature '%s'; it has %s", name, names.data());
  return error.fail("choose a signature with --signature; the model has %s", names.data());
}

bool namesExistingFolder(const char *argument) {
  const char *path = parseFileName(argument).path;
  os::Path folder;
  folder.assign("%.*s", static_cast<int>(baseNameOf(path) - path), path);
  return !folder.empty() && os::isFolder(folder.data());
}

bool refuseName(const char *argument, const Ports &ports, Error &error) {
  Text<2048> names = ports.listNames([](size_t) { return true; });
  return error.fail("the model has no %s '%.*s'; it has %s. If '%s' is a file, %s", ports.role,
                    static_cast<int>(strchr(argument, '=') - argument), argument,
                    names.empty() ? "none" : names.data(), argument,
                    strchr(baseNameOf(argument), '=') ? "put ./ before it"
                                                      : "its folder does not exist");
}

/// Both a name and a path may have a = in them, as date=2024/out.csv does. A misspelt name must not
/// become a new file, so such a path must have a folder that exists.
bool splitName(NamedFile &file, const Ports &ports, Error &error) {
  const char *equals = file.argument ? strchr(file.argument, '=') : nullptr;
  if (!equals)
    return true;
  while (equals && !ports.find({file.argument, equals}))
    equals = strchr(equals + 1, '=');
  bool mayBePath = namesExistingFolder(file.argument);
  if (!equals)
    return mayBePath || refuseName(file.argument, ports, error);
  if (mayBePath && equals < baseNameOf(file.argument))
    return !namesExistingFolder(equals + 1) ||
           error.fail("'%s' may be a file, or NAME=FILE; put ./ before the file", file.argument);
  if (!equals[1])
    return error.fail("--%s takes NAME=FILE, not '%s'", ports.role, file.argument);
  file = {parseFileName(equals + 1), file.argument, ports.find({file.argument, equals})};
  return true;
}

bool splitNames(Array<NamedFile> &files, const Ports &ports, Error &error) {
  return std::ranges::all_of(files, [&](NamedFile &file) { return splitName(file, ports, error); });
}

} // namespace

bool bindFiles(Options &options, Bindings &bindings, Error &error) {
  if (!chooseSignature(options.signature, bindings.signature, error))
    return false;
  if (!bindings.inputs.load(bindings.signature, Ports::Side::Input) ||
      !bindings.outputs.load(bindings.signature, Ports::Side::Output))
    return error.outOfMemory();
  return splitNames(options.inputs, bindings.inputs, error) &&
         splitNames(options.outputs, bindings.outputs, error) &&
         bindInputs(options, bindings, error) && bindOutputs(options, bindings, error);
}

} // namespace tfaot::runtime
