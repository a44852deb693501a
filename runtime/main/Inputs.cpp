#include "runtime/main/Inputs.h"

#include "runtime/main/InputFile.h"
#include "runtime/main/MadeUpInputs.h"

namespace tfaot::runtime {

bool Inputs::read(const Options &options, const Bindings &bindings, Error &error) {
  signature = bindings.signature;
  if (!owned.resize(bindings.inputs.size()) || !tensors.resize(bindings.inputs.size()))
    return error.outOfMemory();
  for (size_t index = 0; index < tensors.size(); ++index) {
    const NamedFile *file = bindings.inputFiles[index];
    areMadeUp = !file;
    bool isFilled = owned[index].type != TFAOT_UNKNOWN_TYPE;
    if (!isFilled && !(file ? readFile(*file, options, bindings, error)
                            : makeUpInput(bindings.inputs[index], owned[index], error)))
      return false;
    tensors[index] = owned[index].view();
    tensors[index].name = bindings.inputs[index].name;
  }
  // To ignore them would give numbers that the user takes to be normalized.
  bool hasPicture = fed.picture.width() > 0;
  for (const NamedFile &file : options.outputs)
    hasPicture |= file.format == FileFormat::Png;
  return hasPicture || !(options.hasScale() || options.isBgr) ||
         error.fail("--mean, --std and --bgr apply to PNG and JPEG files, and none is given");
}

/// Fills all the inputs that share the file, since a pipe can be read only once.
bool Inputs::readFile(const NamedFile &name, const Options &options, const Bindings &bindings,
                      Error &error) {
  InputFile file(name, options, fed, error);
  if (!file.load())
    return false;
  size_t count = std::ranges::count(bindings.inputFiles, &name);
  for (size_t index = 0, place = 0; index < owned.size(); ++index)
    if (bindings.inputFiles[index] == &name &&
        !file.read({bindings.inputs[index], bindings.inputs, count, place++}, owned[index]))
      return false;
  return true;
}

bool Inputs::feed(tfaot_session *session, Error &error) const {
  if (tfaot_session_run(session, signature, tensors.data(), tensors.size()) == TFAOT_OK)
    return true;
  error.fail("%s%s", tfaot_session_error(session),
             areMadeUp ? " (the inputs were made up; try real ones)" : "");
  if (fed.picture.width() > 0)
    error.append(" (a picture keeps its size where the input's is open; if the model needs one "
                 "size, compile it with --input NAME=SHAPE)");
  return false;
}

} // namespace tfaot::runtime
