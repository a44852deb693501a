// A Windows program without a C library, whose exit status is what the model `net` makes of 7.

#include "net.h"

int mainCRTStartup(void) {
  static const int seven = 7;
  static const tfaot_tensor input = {NULL, TFAOT_INT32, 0, NULL, &seven};
  int result = 0;
  tfaot_memory output = {&result, sizeof(result)};
  net_session *session;
  if (net_session_open(NULL, &session) == TFAOT_OK)
    net_session_run_into(session, 0, &input, 1, &output, 1);
  net_session_close(session);
  return result;
}
