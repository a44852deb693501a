/* Calls the model `tiny` through its C API. */

#include "timing.h"
#include "tiny.h"

static tiny_session *session;

static int load(void) { return tiny_session_open(NULL, &session) == TFAOT_OK; }

static int call(void) {
  const tfaot_int64 sizes[] = {shape[0], shape[1]};
  const tfaot_tensor tensor = {NULL, TFAOT_FLOAT32, 2, sizes, input};
  tfaot_tensor output;
  return tiny_session_run(session, 0, &tensor, 1) == TFAOT_OK &&
         tiny_session_output(session, 0, &output) == TFAOT_OK;
}
