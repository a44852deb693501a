// The functions that compiled host programs call.

#include "runtime/session/Executor.h"

using tfaot::runtime::executorOf;

tfaot_buffer *tfaot_host_weights(tfaot_run *run, int64_t segment) {
  return executorOf(run).getWeights(segment);
}

tfaot_buffer *tfaot_host_arena(tfaot_run *run, int64_t segment) {
  return executorOf(run).getArena(segment);
}

tfaot_buffer *tfaot_host_input(tfaot_run *run, int64_t input) {
  return executorOf(run).getInput(input);
}

int64_t tfaot_host_input_dim(tfaot_run *run, int64_t input, int64_t axis) {
  return executorOf(run).getInputDim(input, axis);
}

tfaot_buffer *tfaot_host_variable(tfaot_run *run, int64_t variable) {
  return executorOf(run).getState().get(variable);
}

tfaot_buffer *tfaot_host_allocate(tfaot_run *run, int64_t bytes) {
  return executorOf(run).allocate(bytes);
}

void tfaot_host_release(tfaot_run *run, tfaot_buffer *buffer) { executorOf(run).release(buffer); }

tfaot_buffer *tfaot_host_destination(tfaot_run *run, int64_t output, tfaot_buffer *buffer,
                                     int64_t offset, int64_t bytes) {
  void *given = executorOf(run).findDestination(output, bytes);
  return tfaot::runtime::asHostBuffer(given ? given : reinterpret_cast<char *>(buffer) + offset);
}

int32_t tfaot_host_launch(tfaot_run *run, int64_t kernel, const int64_t *words,
                          const tfaot_launch_size *size) {
  return executorOf(run).launch(kernel, words, *size) ? 0 : 1;
}

int32_t tfaot_host_read(tfaot_run *run, tfaot_buffer *buffer, int64_t offset, void *to,
                        int64_t bytes) {
  return executorOf(run).read(buffer, offset, to, bytes) ? 0 : 1;
}

void tfaot_host_fail(tfaot_run *run, int64_t check, int64_t first, int64_t second) {
  executorOf(run).failCheck(check, first, second);
}

void tfaot_host_output(tfaot_run *run, int64_t output, tfaot_buffer *buffer, int64_t offset,
                       const int64_t *dims) {
  executorOf(run).setOutput(output, buffer, offset, dims);
}

void tfaot_host_assign(tfaot_run *run, int64_t variable, tfaot_buffer *buffer) {
  executorOf(run).assign(variable, buffer);
}
