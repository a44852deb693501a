// The calling convention between compiled code and the runtime. With the manifest's schema, it is
// all that the compiler and the runtime share.

#pragma once

#include <stdint.h>

extern "C" {

/// One call of a signature, in progress.
struct tfaot_run;

/// Memory on the device. On the CPU it is an address; elsewhere only the device knows what it is.
struct tfaot_buffer;

/// Only a CPU kernel knows how many tasks it has, so work is handed out in fractions with this
/// denominator.
constexpr int64_t tfaot_whole_launch = 1 << 16; // NOLINT(readability-identifier-naming)

/// The piece of a launch that a thread is to do: the tasks that start between two fractions of it.
struct tfaot_share {
  int64_t begin, end;
  /// Moves on to another piece, or returns 0. It is not called if the piece is the whole launch.
  int32_t (*claim)(tfaot_share *share);
};

/// A launch lists a (buffer, byte offset) pair of words for each of the kernel's tensors, then a
/// word for each of its scalars, whose bits are at the low end.
///
/// A CPU kernel reads that list. It does its share and all that it can claim; the result does not
/// depend on the partition. The workspace is the thread's own, is aligned to 64 bytes, and has the
/// size that the manifest asks for.
///
/// A GPU kernel has a parameter for each word (a global pointer, then an unsigned offset of the
/// binary's `index_bits`; 64 bits for a scalar), and last a pointer to the status word. On CUDA
/// the number of the launch's first group follows, in 32 bits. Vulkan's form is in Shader.h.
///
/// A check that fails in a kernel stores its number plus one in the status word.
using tfaot_cpu_kernel = void (*)(const int64_t *words, int32_t *status, void *workspace,
                                  tfaot_share *share);

/// On a GPU, the bits from here on in the word of a tensor's offset have its size in bytes. If they
/// are 0, it may reach to the end of its buffer.
constexpr int tfaot_size_shift = 32; // NOLINT(readability-identifier-naming)

/// How much there is to do in a launch. It does nothing if an extent is 0.
struct tfaot_launch_size {
  /// A GPU runs a one-dimensional grid with a group for each tile of this box.
  int64_t extents[3];
  /// The estimated cost, in multiply-adds. With `bytes`, it tells whether threads would pay.
  int64_t work;
  /// The operations of the direct algorithm, and the bytes read and written.
  int64_t operations, bytes;
};

/// The host program of a signature. Returns 0, or 1 once a call below has failed; the runtime then
/// takes back what was allocated.
using tfaot_entry = int32_t (*)(tfaot_run *run);

/// What the packager links beside the runtime, as the symbol `tfaot_linked_program`.
struct tfaot_program {
  const uint8_t *manifest;
  const uint8_t *weights;
  const tfaot_entry *entries;
  const tfaot_cpu_kernel *cpu_kernels; // NOLINT(readability-identifier-naming)
};

// What a host program calls. An int32_t result is 0, or 1 after recording why not.

tfaot_buffer *tfaot_host_weights(tfaot_run *run, int64_t segment);
tfaot_buffer *tfaot_host_arena(tfaot_run *run, int64_t segment);
/// Kernels never write to an input, and need it aligned only to its element.
tfaot_buffer *tfaot_host_input(tfaot_run *run, int64_t input);
int64_t tfaot_host_input_dim(tfaot_run *run, int64_t input, int64_t axis);
/// A variable of the state as it was when the run began. Kernels write only to what is preserved.
tfaot_buffer *tfaot_host_variable(tfaot_run *run, int64_t variable);
/// On the CPU alone: if `buffer` is that variable's, copies some slices of it, to put them back
/// unless the run succeeds and assigns to the variable. `slices` holds `count` int64 numbers.
int32_t tfaot_host_preserve(tfaot_run *run, int64_t variable, tfaot_buffer *buffer,
                            tfaot_buffer *slices, int64_t offset, int64_t count,
                            int64_t sliceBytes);

/// Takes a block from the pool. Returns null after recording why not; a negative size stands for
/// one that overflowed. A size of 0 is fine.
tfaot_buffer *tfaot_host_allocate(tfaot_run *run, int64_t bytes);
/// Launches run in order, so a block may be reused while earlier ones are still queued.
void tfaot_host_release(tfaot_run *run, tfaot_buffer *buffer);

/// On the CPU alone: where to compute an output that takes `bytes`. That is the caller's memory for
/// it if there is enough, and otherwise the place that is passed.
tfaot_buffer *tfaot_host_destination(tfaot_run *run, int64_t output, tfaot_buffer *buffer,
                                     int64_t offset, int64_t bytes);

int32_t tfaot_host_launch(tfaot_run *run, int64_t kernel, const int64_t *words,
                          const tfaot_launch_size *size);
/// Waits for the device, fails if the status word is set, and copies to the host.
int32_t tfaot_host_read(tfaot_run *run, tfaot_buffer *buffer, int64_t offset, void *to,
                        int64_t bytes);
/// Waits in the same way, and returns a copy in the host's memory that lasts until the next call of
/// the library has returned. Returns null after recording why not.
void *tfaot_host_download(tfaot_run *run, tfaot_buffer *buffer, int64_t offset, int64_t bytes);
/// The functions of runtime/library, each of which is linked only if it is called. `words` has for
/// each tensor its address on the host, its `tfaot_type`, its rank and its dimensions.
int32_t tfaot_host_call_print(tfaot_run *run, const int64_t *words, int64_t tensors);
/// Records a failed check. The values replace {0} and {1} in its message.
void tfaot_host_fail(tfaot_run *run, int64_t check, int64_t first, int64_t second);
/// Says where an output is; it may lie in any buffer, even an input or the weights. A pool block
/// that holds one is not released: the runtime takes it back when the next run starts.
void tfaot_host_output(tfaot_run *run, int64_t output, tfaot_buffer *buffer, int64_t offset,
                       const int64_t *dims);
/// Gives away a pool block or the variable's own buffer, which becomes the variable if the whole
/// run succeeds.
void tfaot_host_assign(tfaot_run *run, int64_t variable, tfaot_buffer *buffer);
}
