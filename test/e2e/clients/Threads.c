// Eight threads, each with a session of two threads, run the model `net` argv[1] times. It takes
// and gives floats of fixed size, and each thread has an input of its own.

#include "net.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Threads = 8, Inputs = NET_INPUT0_BYTES / sizeof(float) };

typedef struct {
  pthread_t thread;
  net_session *session;
  float input[Inputs], alone[NET_OUTPUT0_BYTES / sizeof(float)];
  long runs;
} Caller;

static void require(int condition, const char *problem) {
  if (!condition) {
    fprintf(stderr, "%s\n", problem);
    exit(1);
  }
}

static const void *run(Caller *caller) {
  tfaot_tensor tensor;
  net_describe_input(0, 0, &tensor);
  tensor.data = caller->input;
  require(net_session_run(caller->session, 0, &tensor, 1) == TFAOT_OK &&
              net_session_output(caller->session, 0, &tensor) == TFAOT_OK,
          net_session_error(caller->session));
  return tensor.data;
}

static void *repeat(void *argument) {
  Caller *caller = argument;
  while (caller->runs-- > 0)
    require(memcmp(run(caller), (char *)caller->alone, NET_OUTPUT0_BYTES) == 0, "a result changed");
  net_session_close(caller->session);
  return NULL;
}

int main(int argc, char **argv) {
  static Caller callers[Threads];
  const tfaot_options options = {.threads = 2};
  for (int number = 0; number < Threads; ++number) {
    Caller *caller = &callers[number];
    caller->runs = strtol(argv[1], NULL, 10);
    for (int place = 0; place < Inputs; ++place)
      caller->input[place] = (float)((place + number) % 11) / 11;
    tfaot_status status = net_session_open(&options, &caller->session);
    require(status == TFAOT_OK, net_session_error(caller->session));
    memcpy(caller->alone, run(caller), NET_OUTPUT0_BYTES);
  }
  for (int number = 0; number < Threads; ++number)
    require(pthread_create(&callers[number].thread, NULL, repeat, &callers[number]) == 0,
            "no thread");
  for (int number = 0; number < Threads; ++number)
    pthread_join(callers[number].thread, NULL);
}
