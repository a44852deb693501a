// The sessions of the C API.

#include "runtime/os/Process.h"
#include "runtime/session/Linked.h"
#include "runtime/session/Placement.h"
#include "runtime/session/StateFile.h"

using namespace tfaot;
using namespace tfaot::runtime;

struct tfaot_session : HeapObject {
  Error error;
  Placement placement{linkedArtifact(), error};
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
  session->error.fail("there is no kernel %zu; the plan has %u", kernel, kernels.size());
  return nullptr;
}

} // namespace

tfaot_status tfaot_session_open(const tfaot_options *options, tfaot_session **session) {
  *session = new tfaot_session;
  if (!*session)
    return TFAOT_FAILED;
  tfaot_options chosen = options ? *options : tfaot_options{};
  const char *name = chosen.device ? chosen.device : os::environmentVariable("TFAOT_DEVICE");
  if (name && !isDeviceName(name)) {
    (*session)->error.fail("unknown device '%s'%s; expected auto, cpu, cpu:VARIANT, cuda[:N], "
                           "amd[:N] or opencl[:N]",
                           name, chosen.device ? "" : " in TFAOT_DEVICE");
    return TFAOT_MISUSE;
  }
  return (*session)->placement.open(name ? name : "auto", chosen) ? TFAOT_OK : TFAOT_FAILED;
}

void tfaot_session_close(tfaot_session *session) { delete session; }

const char *tfaot_session_error(const tfaot_session *session) {
  return session ? session->error.data() : "out of memory";
}

const char *tfaot_session_warnings(const tfaot_session *session) {
  return session ? session->placement.getWarnings() : "";
}

tfaot_status tfaot_session_run(tfaot_session *session, size_t signature, const tfaot_tensor *inputs,
                               size_t count) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  const auto &signatures = *linkedManifest().signatures();
  if (signature >= signatures.size()) {
    session->error.fail("there is no signature %zu; the model has %u", signature,
                        signatures.size());
    return TFAOT_MISUSE;
  }
  if (size_t wanted = signatures[signature]->inputs()->size(); count != wanted) {
    session->error.fail("the signature takes %zu inputs, not %zu", wanted, count);
    return TFAOT_MISUSE;
  }
  return session->placement.run(signature, inputs) ? TFAOT_OK : TFAOT_FAILED;
}

tfaot_status tfaot_session_output(tfaot_session *session, size_t output, tfaot_tensor *tensor) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  if (size_t count = executorOf(session).getOutputCount(); output >= count) {
    session->error.fail("there is no output %zu; the last run left %zu", output, count);
    return TFAOT_MISUSE;
  }
  *tensor = executorOf(session).getOutput(output);
  return TFAOT_OK;
}

tfaot_status tfaot_session_reset(tfaot_session *session) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  return executorOf(session).forgetRuns() ? TFAOT_OK : TFAOT_FAILED;
}

tfaot_status tfaot_session_save_state(tfaot_session *session, const char *path) {
  if (!isOpen(session) || !path)
    return TFAOT_MISUSE;
  Array<char> image;
  bool isSaved = executorOf(session).getState().read(image) &&
                 writeStateFile(path, linkedManifest(), image, session->error);
  return isSaved ? TFAOT_OK : TFAOT_FAILED;
}

tfaot_status tfaot_session_load_state(tfaot_session *session, const char *path) {
  if (!isOpen(session) || !path)
    return TFAOT_MISUSE;
  Array<char> image;
  bool isLoaded = readStateFile(path, linkedManifest(), image, session->error) &&
                  executorOf(session).replaceState(image);
  return isLoaded ? TFAOT_OK : TFAOT_FAILED;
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
