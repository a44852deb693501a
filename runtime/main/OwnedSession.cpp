#include "runtime/main/OwnedSession.h"

#include "runtime/main/formats/Printer.h"
#include "runtime/session/Linked.h"
#include "runtime/support/Scanner.h"

namespace tfaot::runtime {

OwnedSession::~OwnedSession() {
  for (Scanner lines(tfaot_session_warnings(session)); !lines.atEnd();)
    printDiagnostic("warning", lines.takeField('\n'));
  tfaot_session_close(session);
}

tfaot_status OwnedSession::open(const tfaot_options &options, Error &error,
                                const tfaot_program *program) {
  tfaot_status status =
      openProgram(program ? *program : tfaot_linked_program, &options, nullptr, &session);
  if (status != TFAOT_OK)
    error.fail("%s", tfaot_session_error(session));
  return status;
}

bool OwnedSession::loadState(const char *path, Error &error) const {
  return !path || succeeds(tfaot_session_load_state(session, path), error);
}

bool OwnedSession::saveState(const char *path, Error &error) const {
  return !path || succeeds(tfaot_session_save_state(session, path), error);
}

bool OwnedSession::succeeds(tfaot_status status, Error &error) const {
  return status == TFAOT_OK || error.fail("%s", tfaot_session_error(session));
}

tfaot_session_info OwnedSession::describe() const {
  tfaot_session_info info{};
  tfaot_session_describe(session, &info);
  return info;
}

tfaot_tensor OwnedSession::getOutput(size_t index) const {
  tfaot_tensor tensor{};
  tfaot_session_output(session, index, &tensor);
  return tensor;
}

bool OwnedSession::copyOutputs(size_t count, Array<OwnedTensor> &copies) const {
  if (!copies.resize(count))
    return false;
  for (size_t index = 0; index < count; ++index)
    if (!copies[index].copy(getOutput(index)))
      return false;
  return true;
}

} // namespace tfaot::runtime
