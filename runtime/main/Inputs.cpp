#include "runtime/main/Inputs.h"

#include "runtime/main/MadeUpInputs.h"

namespace tfaot::runtime {

bool Inputs::read(const Bindings &bindings, Error &error) {
  signature = bindings.signature;
  if (!owned.resize(bindings.inputs.size()) || !tensors.resize(bindings.inputs.size()))
    return error.outOfMemory();
  for (size_t index = 0; index < tensors.size(); ++index) {
    const char *path = bindings.inputPaths[index];
    areMadeUp = !path;
    if (path ? !readNpy(path, owned[index], error)
             : !makeUpInput(bindings.inputs[index], owned[index], error))
      return false;
    tensors[index] = owned[index].view();
    tensors[index].name = bindings.inputs[index].name;
  }
  return true;
}

bool Inputs::feed(tfaot_session *session, Error &error) const {
  return tfaot_session_run(session, signature, tensors.data(), tensors.size()) == TFAOT_OK ||
         error.fail("%s%s", tfaot_session_error(session),
                    areMadeUp ? " (the inputs were made up; try real ones)" : "");
}

} // namespace tfaot::runtime
