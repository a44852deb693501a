/* The C API of a compiled model. It compiles as C89 and as C++.
 *
 * Nothing here prints, exits or handles a signal. One thread at a time may use a session; separate
 * sessions run concurrently. */

#ifndef TFAOT_H
#define TFAOT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The headers of several models share the types. */
#ifndef TFAOT_TYPES
#define TFAOT_TYPES

#ifdef _MSC_VER
typedef __int64 tfaot_int64;
#else
__extension__ typedef __INT64_TYPE__ tfaot_int64;
#endif

typedef enum tfaot_status {
  TFAOT_OK = 0,
  /* The input, the device or the machine's memory did not allow it. */
  TFAOT_FAILED = 1,
  /* The call makes no sense, such as an index out of range or a misspelt device. */
  TFAOT_MISUSE = 2
} tfaot_status;

/* The numbers are TensorFlow's own. */
typedef enum tfaot_type {
  TFAOT_UNKNOWN_TYPE = 0,
  TFAOT_FLOAT32 = 1,
  TFAOT_FLOAT64 = 2,
  TFAOT_INT32 = 3,
  TFAOT_UINT8 = 4,
  TFAOT_INT16 = 5,
  TFAOT_INT8 = 6,
  TFAOT_COMPLEX64 = 8,
  TFAOT_INT64 = 9,
  TFAOT_BOOL = 10, /* A byte that is 0 or 1. */
  TFAOT_BFLOAT16 = 14,
  TFAOT_UINT16 = 17,
  TFAOT_COMPLEX128 = 18,
  TFAOT_FLOAT16 = 19,
  TFAOT_UINT32 = 22,
  TFAOT_UINT64 = 23
} tfaot_type;

/* Elements are dense, in row-major order, and aligned to their type. */
typedef struct tfaot_tensor {
  /* Not read when the tensor is passed as an input. */
  const char *name;
  tfaot_type type;
  size_t rank;
  /* In a description, -1 is a dimension that is known only at run time. */
  const tfaot_int64 *shape;
  /* Null in a description. */
  const void *data;
} tfaot_tensor;

/* An integer q stands for scale * (q - zero_point). */
typedef struct tfaot_quantization {
  float scale;
  int zero_point;
} tfaot_quantization;

typedef struct tfaot_model_info {
  const char *name;
  const char *compiler;
  size_t target_count;
  size_t signature_count;
  size_t weight_bytes;
  /* The size of the variables that calls change, which are not among the weights. */
  size_t state_bytes;
} tfaot_model_info;

typedef struct tfaot_signature_info {
  const char *name;
  size_t input_count;
  size_t output_count;
} tfaot_signature_info;

typedef struct tfaot_device_info {
  /* As tfaot_options takes it. */
  const char *name;
  const char *description;
  /* Why it cannot run the model, or null. */
  const char *problem;
  /* Why "auto" does not take it although it is usable, or null. */
  const char *passed_over;
  /* The code that it would try first, as in "sm_86 cubin", or null if it has a problem. */
  const char *binary;
} tfaot_device_info;

typedef void (*tfaot_device_visitor)(void *context, const tfaot_device_info *device);

/* Zeros give the defaults. */
typedef struct tfaot_options {
  /* auto, cpu, cpu:VARIANT, cuda[:N], amd[:N], vulkan[:N] or opencl[:N].
     Default: TFAOT_DEVICE, else auto. */
  const char *device;
  /* Counts the caller's, so 1 starts none. Default: the cores that the process may use. */
  size_t threads;
  /* Whether to time every kernel, which slows a run on a GPU. */
  int profile;
} tfaot_options;

typedef enum tfaot_log_level {
  TFAOT_LOG_WARNING = 1,
  TFAOT_LOG_ERROR = 2,
  TFAOT_LOG_PRINT = 3
} tfaot_log_level;

/* Each may be null. They are called only on the thread that is calling the session. */
typedef struct tfaot_callbacks {
  void *context;
  /* Gives the CPU's tensors and workspaces their memory, or returns null. Needs `release` too. */
  void *(*allocate)(void *context, size_t bytes, size_t alignment);
  void (*release)(void *context, void *memory);
  /* Hears each warning, and why opening, a run, a reset, a save or a load failed. It also gets
     what the model prints, line ends included, which otherwise goes to standard error. */
  void (*log)(void *context, tfaot_log_level level, const char *message);
} tfaot_callbacks;

/* The caller's memory for an output, aligned to its type. */
typedef struct tfaot_memory {
  void *data;
  size_t bytes;
} tfaot_memory;

/* The strings last until the next run, which under "auto" may move to another device. */
typedef struct tfaot_session_info {
  const char *device;
  const char *device_description;
  size_t threads;
  size_t kernel_count;
  /* The code that the device runs. */
  const char *binary;
} tfaot_session_info;

typedef struct tfaot_kernel_info {
  const char *name;
  size_t node_count;
  /* Totals since the session was opened or reset, if it profiles. */
  size_t launches;
  double seconds;
  /* Roughly the multiply-adds of those launches. */
  double work;
} tfaot_kernel_info;

typedef struct tfaot_kernel_cost {
  /* What it reads and writes, as in "?x8, 8x4 -> ?x4". */
  const char *shapes;
  /* Totals as above: the floating-point operations of the direct algorithm, and the bytes of
   * tensors that were read or written. */
  double operations;
  double bytes;
} tfaot_kernel_cost;

#endif

/* It has a guard of its own, because another model's header may be too old to have it. */
#ifndef TFAOT_ERROR_CODES
#define TFAOT_ERROR_CODES

/* The kind of a failure. Later versions may add kinds. */
typedef enum tfaot_error_code {
  TFAOT_ERROR_NONE = 0,
  TFAOT_ERROR_OTHER = 1,
  /* The call returned TFAOT_MISUSE. */
  TFAOT_ERROR_MISUSE = 2,
  /* The inputs, the fetches or the memory for the outputs would fail on any device. */
  TFAOT_ERROR_INVALID_INPUT = 3,
  TFAOT_ERROR_OUT_OF_MEMORY = 4,
  /* A tensor or a launch is too large for this device. Another device may take it. */
  TFAOT_ERROR_DEVICE_LIMIT = 5,
  /* The device or its driver is absent, cannot run this model, or has failed. */
  TFAOT_ERROR_DEVICE = 6,
  /* A file cannot be read or written. */
  TFAOT_ERROR_IO = 7,
  /* A state file is damaged, or belongs to another model or version. */
  TFAOT_ERROR_INVALID_STATE_FILE = 8
} tfaot_error_code;

#endif

#ifdef __ELF__
#pragma GCC visibility push(default)
#endif

/* Describing the model needs no session, and what is returned is never freed. */

void tfaot_describe_model(tfaot_model_info *info);
/* Returns a target that the model was compiled for, or null past the last. */
const char *tfaot_target(size_t target);
tfaot_status tfaot_describe_signature(size_t signature, tfaot_signature_info *info);
tfaot_status tfaot_describe_input(size_t signature, size_t input, tfaot_tensor *tensor);
tfaot_status tfaot_describe_output(size_t signature, size_t output, tfaot_tensor *tensor);
/* The scale is 0 unless the tensor is quantized. A run takes and gives the integers. */
tfaot_status tfaot_input_quantization(size_t signature, size_t input, tfaot_quantization *info);
tfaot_status tfaot_output_quantization(size_t signature, size_t output, tfaot_quantization *info);
/* Where an input or an output stands in the order of the compiler's flags, or in the model's own.
 * That need not be its index. Returns -1 if neither gives it a place. */
int tfaot_input_position(size_t signature, size_t input);
int tfaot_output_position(size_t signature, size_t output);
/* Returns what a signature runs that yields no tensor, such as a training op, or null past the
 * last. A signature's fetches are its outputs and then these. */
const char *tfaot_operation(size_t signature, size_t operation);
/* Given a flag for each fetch, sets one for each input: whether those fetches need it. */
tfaot_status tfaot_needed_inputs(size_t signature, const unsigned char *fetched, size_t fetchCount,
                                 unsigned char *needed, size_t inputCount);
/* Describes a variable of the state. Returns TFAOT_MISUSE past the last. */
tfaot_status tfaot_describe_variable(size_t variable, tfaot_tensor *tensor);

/* Visits the devices in the order that "auto" considers them. The strings last for one visit. */
tfaot_status tfaot_list_devices(tfaot_device_visitor visit, void *context);

typedef struct tfaot_session tfaot_session;

/* Loads the model on a device. `options` may be null. Even on failure `*session` is set, so that
 * it can give the error, and must be closed. */
tfaot_status tfaot_session_open(const tfaot_options *options, tfaot_session **session);
tfaot_status tfaot_session_open_with(const tfaot_options *options, const tfaot_callbacks *callbacks,
                                     tfaot_session **session);
void tfaot_session_close(tfaot_session *session);

/* Why the session's last failed call failed: as a message for people, and as a code for programs.
 */
const char *tfaot_session_error(const tfaot_session *session);
tfaot_error_code tfaot_session_error_code(const tfaot_session *session);

/* What has gone wrong since the session was opened and was worked around, such as a device that
 * "auto" gave up. Each line ends in a newline, and later calls only add lines. Never null. */
const char *tfaot_session_warnings(const tfaot_session *session);

/* Calls a signature. The inputs stay the caller's, and the CPU reads them in place. Under "auto",
 * if a GPU fails the session moves to the next device with its state, and runs there. A run that
 * fails leaves the state as it was. */
tfaot_status tfaot_session_run(tfaot_session *session, size_t signature, const tfaot_tensor *inputs,
                               size_t count);

/* The same, with memory for each output, which is computed right there where possible. It must not
 * overlap the inputs, and any of it may be overwritten, even by a run that fails, as one does if it
 * is too small. An output whose `data` is null stays the session's. */
tfaot_status tfaot_session_run_into(tfaot_session *session, size_t signature,
                                    const tfaot_tensor *inputs, size_t inputCount,
                                    const tfaot_memory *outputs, size_t outputCount);

/* The same, but it does only what the fetches need whose flag is set. Inputs that they do not need
 * are ignored, and other outputs are not given. `outputs` may be null. */
tfaot_status tfaot_session_fetch(tfaot_session *session, size_t signature,
                                 const tfaot_tensor *inputs, size_t inputCount,
                                 const unsigned char *fetched, size_t fetchCount,
                                 const tfaot_memory *outputs, size_t outputCount);

/* From now on, an output that does not fit in its memory stays the session's, and the run succeeds.
 * tfaot_session_output tells where it is. */
void tfaot_session_allow_spills(tfaot_session *session);

/* Makes the random ops that have no seed of their own repeatable, from now on. Without it, they
 * give fresh numbers in each session, and after each reset, load of a state and fork. */
tfaot_status tfaot_session_seed(tfaot_session *session, tfaot_int64 seed);

/* Gives an output of the last run. Its shape and data last until the next run, reset or load, so
 * copy one to feed it back. An output that is just an input points into that input. */
tfaot_status tfaot_session_output(tfaot_session *session, size_t output, tfaot_tensor *tensor);

/* Forgets all that earlier runs left: the state, their outputs, spare memory and the profile. */
tfaot_status tfaot_session_reset(tfaot_session *session);

/* Writes the state to a file, whole or not at all. */
tfaot_status tfaot_session_save_state(tfaot_session *session, const char *path);
/* Reads what this model saved, on any device. On failure the state is as it was. */
tfaot_status tfaot_session_load_state(tfaot_session *session, const char *path);

tfaot_status tfaot_session_describe(tfaot_session *session, tfaot_session_info *info);
tfaot_status tfaot_session_kernel(tfaot_session *session, size_t kernel, tfaot_kernel_info *info);
tfaot_status tfaot_session_kernel_cost(tfaot_session *session, size_t kernel,
                                       tfaot_kernel_cost *cost);
/* Returns a graph node that a kernel came from, or null past the last. */
const char *tfaot_session_kernel_node(tfaot_session *session, size_t kernel, size_t node);

#ifdef __ELF__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
