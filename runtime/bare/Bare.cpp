// The whole runtime for bare metal. A `tfaot_run` is the start of the arena.

#include "runtime/abi/BareProgram.h"
#include "runtime/include/tfaot_bare.h"

extern "C" const tfaot::bare::Program tfaot_linked_program;

static constexpr const tfaot::bare::Program &program = tfaot_linked_program;

struct tfaot_run {
  struct Variable {
    tfaot_buffer *current, *next;
  };

  char *at(size_t offset) { return reinterpret_cast<char *>(this) + offset; }
  Variable *variables() {
    return reinterpret_cast<Variable *>(at(tfaot::bare::headerWords * sizeof(size_t)));
  }
  bool *isTaken() { return reinterpret_cast<bool *>(variables() + program.variableCount); }

  void mark(const tfaot_buffer *buffer, bool taken) {
    const char *next = at(program.blocksOffset);
    for (size_t block = 0; block < program.blockCount; next += program.blocks[block++])
      if (next == reinterpret_cast<const char *>(buffer))
        isTaken()[block] = taken;
  }
  void freeAllBlocks() {
    for (size_t block = 0; block < program.blockCount; ++block)
      isTaken()[block] = false;
  }

  uint64_t seed;
  bool hasSeed;
  /// Identifies an arena that is initialized and has not moved.
  tfaot_run *self;
  const void *const *inputs;
  void *const *outputs;
  size_t signature;
  const char *error;
};
static_assert(sizeof(tfaot_run) <= tfaot::bare::headerWords * sizeof(size_t));

static tfaot_buffer *asBuffer(const void *address) {
  return static_cast<tfaot_buffer *>(const_cast<void *>(address));
}

static char *addressIn(tfaot_buffer *buffer, int64_t offset) {
  return reinterpret_cast<char *>(buffer) + offset;
}

const char *tfaot_init(void *arena, size_t bytes) {
  if (!arena || reinterpret_cast<uintptr_t>(arena) % tfaot::bare::arenaAlignment != 0)
    return "the arena must be aligned to 64 bytes";
  if (bytes < program.arenaBytes)
    return "the arena is smaller than the header asks";
  auto *run = static_cast<tfaot_run *>(arena);
  run->self = run;
  run->hasSeed = false;
  run->freeAllBlocks();
  const uint8_t *initial = program.weights + program.initialState;
  for (size_t variable = 0; variable < program.variableCount; ++variable) {
    size_t size = program.variables[variable];
    run->variables()[variable].current = tfaot_host_allocate(run, size);
    __builtin_memcpy(run->variables()[variable].current, initial, size);
    initial += size;
  }
  return nullptr;
}

static const char *checkArena(const tfaot_run *run) {
  return run && run->self == run ? nullptr : "the arena has not been prepared";
}

const char *tfaot_seed(void *arena, unsigned long seed) {
  auto *run = static_cast<tfaot_run *>(arena);
  if (const char *error = checkArena(run))
    return error;
  run->seed = seed;
  run->hasSeed = true;
  return nullptr;
}

const char *tfaot_invoke(void *arena, size_t signature, const void *const *inputs,
                         void *const *outputs) {
  auto *run = static_cast<tfaot_run *>(arena);
  if (const char *error = checkArena(run))
    return error;
  if (signature >= program.signatureCount)
    return "there is no such signature";
  if (program.seedInputs[signature] != tfaot::bare::noSeed && !run->hasSeed)
    return "the model draws random numbers; call its seed function after its init function";
  *run = {run->seed, run->hasSeed, run, inputs, outputs, signature, nullptr};
  tfaot_run::Variable *variables = run->variables();
  run->freeAllBlocks();
  for (size_t variable = 0; variable < program.variableCount; ++variable)
    run->mark(variables[variable].next = variables[variable].current, true);
  if (program.entries[signature](run) != 0)
    return run->error;
  for (size_t variable = 0; variable < program.variableCount; ++variable)
    variables[variable].current = variables[variable].next;
  return nullptr;
}

tfaot_buffer *tfaot_host_weights(tfaot_run *run, int64_t segment) {
  return asBuffer(program.weights + program.segments[segment]);
}

tfaot_buffer *tfaot_host_arena(tfaot_run *run, int64_t segment) {
  return asBuffer(run->at(program.tensorsOffset));
}

tfaot_buffer *tfaot_host_input(tfaot_run *run, int64_t input) {
  bool isSeed = static_cast<size_t>(input) == program.seedInputs[run->signature];
  return asBuffer(isSeed ? &run->seed : run->inputs[input]);
}

tfaot_buffer *tfaot_host_variable(tfaot_run *run, int64_t variable) {
  return run->variables()[variable].current;
}

/// The compiler has reserved enough blocks of each size.
tfaot_buffer *tfaot_host_allocate(tfaot_run *run, int64_t bytes) {
  const char *next = run->at(program.blocksOffset);
  for (size_t block = 0; block < program.blockCount; next += program.blocks[block++]) {
    if (!run->isTaken()[block] && program.blocks[block] >= static_cast<size_t>(bytes)) {
      run->isTaken()[block] = true;
      return asBuffer(next);
    }
  }
  run->error = "the arena is full, which is a bug in tfaot";
  return nullptr;
}

void tfaot_host_release(tfaot_run *run, tfaot_buffer *buffer) { run->mark(buffer, false); }

/// The arena has room for the outputs anyway.
tfaot_buffer *tfaot_host_destination(tfaot_run *run, int64_t output, tfaot_buffer *buffer,
                                     int64_t offset, int64_t bytes) {
  return asBuffer(addressIn(buffer, offset));
}

int32_t tfaot_host_launch(tfaot_run *run, int64_t kernel, const int64_t *words,
                          const tfaot_launch_size *size) {
  for (int64_t extent : size->extents)
    if (extent <= 0)
      return 0;
  int32_t status = 0;
  tfaot_share whole{0, tfaot_whole_launch};
  program.kernels[kernel](words, &status, run->at(program.workspaceOffset), &whole);
  if (status != 0)
    run->error = program.checks[status - 1];
  return status != 0 ? 1 : 0;
}

int32_t tfaot_host_read(tfaot_run *run, tfaot_buffer *buffer, int64_t offset, void *to,
                        int64_t bytes) {
  __builtin_memcpy(to, addressIn(buffer, offset), bytes);
  return 0;
}

void tfaot_host_fail(tfaot_run *run, int64_t check, int64_t first, int64_t second) {
  run->error = program.checks[check];
}

void tfaot_host_output(tfaot_run *run, int64_t output, tfaot_buffer *buffer, int64_t offset,
                       const int64_t *dims) {
  if (void *to = run->outputs[output])
    __builtin_memcpy(to, addressIn(buffer, offset), program.outputs[run->signature][output]);
}

void tfaot_host_assign(tfaot_run *run, int64_t variable, tfaot_buffer *buffer) {
  run->variables()[variable].next = buffer;
}
