// A program on one device: its memory, and the run in progress.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/session/Needs.h"
#include "runtime/session/Seed.h"
#include "runtime/session/State.h"
#include "runtime/session/Weights.h"
#include "runtime/support/Tensors.h"

namespace tfaot::runtime {

/// A tensor of a signature, without data.
tfaot_tensor describeTensor(const manifest::Tensor &tensor);

struct Call {
  size_t signature;
  /// One for each input of the signature.
  const tfaot_tensor *inputs;
  /// One for each output, or null.
  const tfaot_memory *destinations = nullptr;
  /// A flag for each fetch, or null for all.
  const unsigned char *fetched = nullptr;
  /// It may be null unless the signature takes one.
  Seed *seed = nullptr;
  const tfaot_callbacks *callbacks = nullptr;
  /// Whether an output that outgrows its destination stays the session's.
  bool spills = false;
};

/// What runtime/library keeps between calls. An artifact that makes none has no code for it.
struct LibraryState : HeapObject {
  virtual ~LibraryState() = default;
  /// Undoes this run's updates in place of the variables that are not staged.
  virtual void endRun(const State &state) = 0;
};

class Executor : public HeapObject {
public:
  struct KernelProfile {
    size_t launches = 0;
    int64_t nanoseconds = 0;
    double work = 0;
    double operations = 0;
    double bytes = 0;
  };

  Executor(const tfaot_program &program, std::unique_ptr<Device> device, bool isProfiling,
           Error &error);
  ~Executor();

  /// Puts the weights, the arena and the first state on the device.
  bool load();
  /// A run that fails leaves the state as it was.
  bool run(const Call &call);
  /// Goes back to how it was when loaded.
  bool forgetRuns();
  /// Also ends the last run's outputs, which may lie in the state.
  bool replaceState(const Array<char> &image);

  const Device &getDevice() const { return *device; }
  const State &getState() const { return state; }
  const manifest::Plan &getPlan() const { return plan; }
  const KernelProfile &getProfile(size_t kernel) const { return profiles[kernel]; }
  /// It is 0 unless the last run succeeded.
  size_t getOutputCount() const { return outputCount; }
  bool isFetched(size_t output) const { return outputs[output].isFetched; }
  tfaot_tensor getOutput(size_t output) const;

  // What a host program calls; see Program.h.
  tfaot_buffer *getWeights(size_t segment) { return weights[segment]; }
  tfaot_buffer *getArena(size_t segment) { return arena[segment]; }
  tfaot_buffer *getInput(size_t input) { return inputBuffers[input]; }
  int64_t getInputDim(size_t input, size_t axis) { return inputs[input].shape[axis]; }
  tfaot_buffer *allocate(int64_t bytes);
  void release(tfaot_buffer *buffer) { pool.release(buffer); }
  /// Returns null unless the caller gave that much memory for the output.
  void *findDestination(size_t output, uint64_t bytes) const;
  bool launch(size_t kernel, const int64_t *words, const tfaot_launch_size &size);
  bool read(tfaot_buffer *buffer, size_t offset, void *to, size_t bytes);
  void failCheck(size_t check, int64_t first, int64_t second);
  void setOutput(size_t index, tfaot_buffer *buffer, size_t offset, const int64_t *dims);
  void assign(size_t variable, tfaot_buffer *buffer);

  // What the library needs.
  Error &getError() { return error; }
  /// It may be null.
  const tfaot_callbacks *getCallbacks() const { return callbacks; }
  std::unique_ptr<LibraryState> &getLibraryState() { return libraryState; }

private:
  struct Output {
    tfaot_buffer *buffer = nullptr;
    size_t offset = 0;
    Array<int64_t> shape;
    /// Used when the device is not the host.
    Array<char> copy;
    const void *data = nullptr;
    bool isFetched = false;
  };

  bool allocateArena();
  /// Takes the signature's own program, or its partial one if that has work to skip.
  bool chooseProgram(const Call &call);
  /// Lists what the program takes, with dummies for the inputs that the fetches do not need.
  bool listInputs(const Call &call);
  bool checkInputs();
  bool checkDestinations();
  bool bindInputs();
  bool prepareOutputs(const Call &call);
  /// Queues the copies, which are complete after `synchronize`.
  bool fetchOutputs(bool spills);
  /// Waits for the device, and fails if a kernel's check did.
  bool synchronize();
  void reportCheck(size_t check, std::span<const int64_t> values);
  bool isHost() const { return device->getProperties().isHost; }

  const tfaot_program &program;
  const manifest::Manifest &manifest;
  std::unique_ptr<Device> device;
  const manifest::Plan &plan;
  bool isProfiling;
  Error &error;

  Weights weights;
  Array<tfaot_buffer *> arena;
  Pool pool;
  State state;
  Array<KernelProfile> profiles;

  std::unique_ptr<LibraryState> libraryState;

  const tfaot_callbacks *callbacks = nullptr;
  Needs needs;
  /// Null unless the partial program runs.
  const manifest::PartialProgram *partial = nullptr;
  const manifest::Signature *signature = nullptr;
  Array<tfaot_tensor> inputs;
  /// The shapes of the dummy inputs, whose dynamic dimensions are 0, and of a partial program's
  /// flags.
  Array<int64_t> shapes;
  const tfaot_memory *destinations = nullptr;
  Array<tfaot_buffer *> inputBuffers;
  /// Never shrinks, so that its elements keep their memory.
  Array<Output> outputs;
  size_t outputCount = 0;
};

inline Executor &executorOf(tfaot_run *run) { return *reinterpret_cast<Executor *>(run); }

} // namespace tfaot::runtime
