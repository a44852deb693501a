// The sessions of the C API.

#include "runtime/os/Process.h"
#include "runtime/session/Linked.h"
#include "runtime/session/Placement.h"
#include "runtime/session/StateFile.h"
#include "runtime/support/Scanner.h"

#include <functional>

using namespace tfaot;
using namespace tfaot::runtime;

struct tfaot_session : HeapObject {
  explicit tfaot_session(const tfaot_program &program)
      : placement({program, tfaot_linked_drivers}, error) {}

  Error error;
  Placement placement;
  Seed seed;
  tfaot_callbacks callbacks{};
  /// The characters of the warnings that have been logged.
  size_t logged = 0;
  bool spills = false;
};

namespace {

bool isOpen(const tfaot_session *session) { return session && session->placement.getExecutor(); }

Executor &executorOf(tfaot_session *session) { return *session->placement.getExecutor(); }

const manifest::Kernel *findKernel(tfaot_session *session, size_t kernel) {
  if (!isOpen(session))
    return nullptr;
  const auto &kernels = *executorOf(session).getPlan().kernels();
  if (kernel < kernels.size())
    return kernels[kernel];
  session->error.fail(TFAOT_ERROR_MISUSE, "there is no kernel %zu; the plan has %u", kernel,
                      kernels.size());
  return nullptr;
}

/// Logs what a call has to say, and passes its status on.
tfaot_status report(tfaot_session *session, tfaot_status status) {
  const tfaot_callbacks &callbacks = session->callbacks;
  if (!callbacks.log)
    return status;
  Scanner unlogged(session->placement.getWarnings() + session->logged);
  session->logged += unlogged.rest().size();
  while (!unlogged.atEnd()) {
    std::string_view warning = unlogged.takeField('\n');
    Text<errorCapacity> line;
    line.assign("%.*s", static_cast<int>(warning.size()), warning.data());
    callbacks.log(callbacks.context, TFAOT_LOG_WARNING, line.data());
  }
  if (status != TFAOT_OK)
    callbacks.log(callbacks.context, TFAOT_LOG_ERROR, session->error.data());
  return status;
}

tfaot_status report(tfaot_session *session, bool succeeded) {
  return report(session, succeeded ? TFAOT_OK : TFAOT_FAILED);
}

tfaot_status openSession(tfaot_session &session, const tfaot_options &options) {
  if (!session.callbacks.allocate != !session.callbacks.release) {
    session.error.fail(TFAOT_ERROR_MISUSE, "the callbacks allocate and release go together");
    return TFAOT_MISUSE;
  }
  os::Path setting = os::environmentVariable("TFAOT_DEVICE");
  const char *name = options.device ? options.device : setting.empty() ? "auto" : setting.data();
  if (!isDeviceName(name)) {
    session.error.fail(TFAOT_ERROR_MISUSE,
                       "unknown device '%s'%s; expected auto, cpu, cpu:VARIANT, cuda[:N], "
                       "amd[:N], vulkan[:N] or opencl[:N]",
                       name, options.device ? "" : " in TFAOT_DEVICE");
    return TFAOT_MISUSE;
  }
  return session.placement.open(name, options, {session.callbacks}) ? TFAOT_OK : TFAOT_FAILED;
}

bool checkCall(const Call &call, size_t inputs, size_t fetches, size_t outputs, Error &error) {
  const auto &signatures = *linkedManifest().signatures();
  size_t index = call.signature;
  if (index >= signatures.size())
    return error.fail(TFAOT_ERROR_MISUSE, "there is no signature %zu; the model has %u", index,
                      signatures.size());
  if (size_t wanted = signatures[index]->inputs()->size(); inputs != wanted)
    return error.fail(TFAOT_ERROR_MISUSE, "the signature takes %zu inputs, not %zu", wanted,
                      inputs);
  if (size_t wanted = signatures[index]->outputs()->size(); call.destinations && outputs != wanted)
    return error.fail(TFAOT_ERROR_MISUSE, "the signature has %zu outputs, not %zu", wanted,
                      outputs);
  if (size_t wanted = countFetches(*signatures[index]); call.fetched && fetches != wanted)
    return error.fail(TFAOT_ERROR_MISUSE, "the signature has %zu outputs and operations, not %zu",
                      wanted, fetches);
  return !call.fetched ||
         std::ranges::any_of(call.fetched, call.fetched + fetches, std::identity()) ||
         error.fail(TFAOT_ERROR_MISUSE, "nothing is fetched");
}

} // namespace

tfaot_status tfaot_session_open(const tfaot_options *options, tfaot_session **session) {
  return tfaot_session_open_with(options, nullptr, session);
}

tfaot_status tfaot_session_open_with(const tfaot_options *options, const tfaot_callbacks *callbacks,
                                     tfaot_session **session) {
  return openProgram(tfaot_linked_program, options, callbacks, session);
}

tfaot_status runtime::openProgram(const tfaot_program &program, const tfaot_options *options,
                                  const tfaot_callbacks *callbacks, tfaot_session **session) {
  *session = new tfaot_session(program);
  if (!*session)
    return TFAOT_FAILED;
  if (callbacks)
    (*session)->callbacks = *callbacks;
  return report(*session, openSession(**session, options ? *options : tfaot_options{}));
}

void tfaot_session_close(tfaot_session *session) { delete session; }

const char *tfaot_session_error(const tfaot_session *session) {
  return session ? session->error.data() : "out of memory";
}

tfaot_error_code tfaot_session_error_code(const tfaot_session *session) {
  return session ? session->error.getCode() : TFAOT_ERROR_OUT_OF_MEMORY;
}

const char *tfaot_session_warnings(const tfaot_session *session) {
  return session ? session->placement.getWarnings() : "";
}

tfaot_status tfaot_session_run(tfaot_session *session, size_t signature, const tfaot_tensor *inputs,
                               size_t count) {
  return tfaot_session_run_into(session, signature, inputs, count, nullptr, 0);
}

tfaot_status tfaot_session_run_into(tfaot_session *session, size_t signature,
                                    const tfaot_tensor *inputs, size_t inputCount,
                                    const tfaot_memory *outputs, size_t outputCount) {
  return tfaot_session_fetch(session, signature, inputs, inputCount, nullptr, 0, outputs,
                             outputCount);
}

tfaot_status tfaot_session_fetch(tfaot_session *session, size_t signature,
                                 const tfaot_tensor *inputs, size_t inputCount,
                                 const unsigned char *fetched, size_t fetchCount,
                                 const tfaot_memory *outputs, size_t outputCount) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  Call call{signature, inputs, outputs, fetched};
  if (!checkCall(call, inputs ? inputCount : 0, fetchCount, outputCount, session->error))
    return report(session, TFAOT_MISUSE);
  call.seed = &session->seed;
  call.spills = session->spills;
  call.callbacks = &session->callbacks;
  return report(session, session->placement.run(call));
}

void tfaot_session_allow_spills(tfaot_session *session) {
  if (session)
    session->spills = true;
}

tfaot_status tfaot_session_seed(tfaot_session *session, tfaot_int64 seed) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  session->seed.fix(seed);
  return TFAOT_OK;
}

tfaot_status tfaot_session_output(tfaot_session *session, size_t output, tfaot_tensor *tensor) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  if (size_t count = executorOf(session).getOutputCount(); output >= count) {
    session->error.fail(TFAOT_ERROR_MISUSE, "there is no output %zu; the last run left %zu", output,
                        count);
    return TFAOT_MISUSE;
  }
  if (!executorOf(session).isFetched(output)) {
    session->error.fail(TFAOT_ERROR_MISUSE, "output %zu was not fetched", output);
    return TFAOT_MISUSE;
  }
  *tensor = executorOf(session).getOutput(output);
  return TFAOT_OK;
}

tfaot_status tfaot_session_reset(tfaot_session *session) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  session->seed.renew();
  return report(session, executorOf(session).forgetRuns());
}

bool runtime::readState(tfaot_session *session, Array<char> &image) {
  return session->placement.getExecutor()->getState().read(image);
}

tfaot_status tfaot_session_save_state(tfaot_session *session, const char *path) {
  if (!isOpen(session) || !path)
    return TFAOT_MISUSE;
  Array<char> image;
  bool isSaved = executorOf(session).getState().read(image) &&
                 writeStateFile(path, linkedManifest(), image, session->error);
  return report(session, isSaved);
}

tfaot_status tfaot_session_load_state(tfaot_session *session, const char *path) {
  if (!isOpen(session) || !path)
    return TFAOT_MISUSE;
  session->seed.renew();
  Array<char> image;
  bool isLoaded = readStateFile(path, linkedManifest(), image, session->error) &&
                  executorOf(session).replaceState(image);
  return report(session, isLoaded);
}

tfaot_status tfaot_session_describe(tfaot_session *session, tfaot_session_info *info) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  const Candidate &device = session->placement.getDevice();
  const Executor &executor = executorOf(session);
  const Device::Properties &properties = executor.getDevice().getProperties();
  *info = {device.name.data(), device.description.data(), properties.threads,
           executor.getPlan().kernels()->size(), properties.binary.data()};
  return TFAOT_OK;
}

tfaot_status tfaot_session_kernel(tfaot_session *session, size_t kernel, tfaot_kernel_info *info) {
  const manifest::Kernel *found = findKernel(session, kernel);
  if (!found)
    return TFAOT_MISUSE;
  const Executor::KernelProfile &profile = executorOf(session).getProfile(kernel);
  *info = {found->name()->c_str(), found->nodes()->size(), profile.launches,
           static_cast<double>(profile.nanoseconds) * 1e-9, profile.work};
  return TFAOT_OK;
}

tfaot_status tfaot_session_kernel_cost(tfaot_session *session, size_t kernel,
                                       tfaot_kernel_cost *cost) {
  const manifest::Kernel *found = findKernel(session, kernel);
  if (!found)
    return TFAOT_MISUSE;
  const Executor::KernelProfile &profile = executorOf(session).getProfile(kernel);
  *cost = {flatbuffers::GetCstring(found->shapes()), profile.operations, profile.bytes};
  return TFAOT_OK;
}

const char *tfaot_session_kernel_node(tfaot_session *session, size_t kernel, size_t node) {
  const manifest::Kernel *found = findKernel(session, kernel);
  return found && node < found->nodes()->size() ? found->nodes()->Get(node)->c_str() : nullptr;
}
