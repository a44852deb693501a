// Runs a model with each of its inputs, outputs and blocks of memory, and its weights, up against a
// page that may not be touched: once at their ends, and once at their starts. What it writes to
// starts as NaN. It is linked with a static library of the prefix tfaot.
//
//   Guarded DEVICE FOLDER
//
// FOLDER has in0, in1, ... and out0, out1, ..., each a size, the dimensions and the bytes. The
// outputs get that much room. Their bytes go to found0, found1, ... and their ranks and dimensions
// to `shapes`.

#include "runtime/include/tfaot.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { Page = 4096, Moat = 1 << 20, MostTensors = 128, Poison = 0xff };

extern struct {
  const char *manifest, *weights;
} tfaot_linked_program;
/// The linker defines these, around the weights' section.
extern const char weightsStart[], weightsEnd[];

static bool guardsEnds;

static size_t roundUp(size_t bytes, size_t step) { return (bytes + step - 1) / step * step; }

static void *allocate(void *context, size_t bytes, size_t alignment) {
  size_t room = roundUp(bytes, Page);
  char *start = mmap(NULL, room + 2 * Moat, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  start += Moat;
  mprotect(start, room, PROT_READ | PROT_WRITE);
  memset(start, Poison, room);
  return guardsEnds ? start + room - roundUp(bytes, alignment) : start;
}

static void release(void *context, void *memory) {}

static void protect(const void *start, size_t bytes, int access) {
  size_t before = (uintptr_t)start % Page;
  if (bytes > 0)
    mprotect((char *)start - before, before + bytes, access);
}

static FILE *openFile(const char *stem, size_t number, const char *mode) {
  char name[32];
  snprintf(name, sizeof(name), "%s%zu", stem, number);
  return fopen(name, mode);
}

/// Gives the tensor the file's shape, and guarded memory of its size.
static tfaot_memory load(const char *stem, size_t number, tfaot_tensor *tensor, bool isRead) {
  FILE *file = openFile(stem, number, "rb");
  tfaot_int64 *shape = calloc(tensor->rank + 1, sizeof(*shape));
  fread(shape, sizeof(*shape), tensor->rank + 1, file);
  size_t bytes = shape[0];
  void *data = allocate(NULL, bytes, sizeof(float));
  if (isRead) {
    fread(data, 1, bytes, file);
    protect(data, bytes, PROT_READ);
  }
  fclose(file);
  tensor->shape = shape + 1;
  tensor->data = data;
  return (tfaot_memory){data, bytes};
}

static void moveWeights(void) {
  // The section has one byte more.
  size_t bytes = weightsEnd - weightsStart - 1;
  char *copy = memcpy(allocate(NULL, bytes, 64), weightsStart, bytes);
  protect(copy, bytes, PROT_READ);
  protect(&tfaot_linked_program, sizeof(tfaot_linked_program), PROT_READ | PROT_WRITE);
  tfaot_linked_program.weights = copy;
}

static bool run(const char *device, tfaot_memory *rooms, size_t *count) {
  static tfaot_tensor inputs[MostTensors];
  tfaot_signature_info signature;
  tfaot_describe_signature(0, &signature);
  *count = signature.output_count;
  for (size_t number = 0; number < signature.input_count; ++number) {
    tfaot_describe_input(0, number, &inputs[number]);
    load("in", number, &inputs[number], true);
  }
  for (size_t number = 0; number < *count; ++number) {
    tfaot_tensor output;
    tfaot_describe_output(0, number, &output);
    rooms[number] = load("out", number, &output, false);
  }
  moveWeights();

  const tfaot_options options = {device, guardsEnds ? 1 : 3};
  const tfaot_callbacks callbacks = {NULL, allocate, release};
  tfaot_session *session;
  if (tfaot_session_open_with(&options, &callbacks, &session) ||
      tfaot_session_run_into(session, 0, inputs, signature.input_count, rooms, *count)) {
    fprintf(stderr, "error: %s\n", tfaot_session_error(session));
    return false;
  }
  FILE *shapes = fopen("shapes", "wb");
  for (size_t number = 0; number < *count; ++number) {
    tfaot_tensor output;
    tfaot_session_output(session, number, &output);
    fwrite(&(tfaot_int64){output.rank}, sizeof(tfaot_int64), 1, shapes);
    fwrite(output.shape, sizeof(tfaot_int64), output.rank, shapes);
  }
  fclose(shapes);
  tfaot_session_close(session);
  return true;
}

int main(int argc, char **argv) {
  static tfaot_memory first[MostTensors], second[MostTensors];
  size_t count = 0;
  if (chdir(argv[2]) != 0 || !run(argv[1], first, &count))
    return 1;
  guardsEnds = true;
  if (!run(argv[1], second, &count))
    return 1;
  for (size_t number = 0; number < count; ++number) {
    if (memcmp(first[number].data, second[number].data, first[number].bytes) != 0) {
      fprintf(stderr, "error: output %zu depends on the threads, or on where tensors lie\n",
              number);
      return 1;
    }
    FILE *file = openFile("found", number, "wb");
    fwrite(first[number].data, 1, first[number].bytes, file);
    fclose(file);
  }
}
