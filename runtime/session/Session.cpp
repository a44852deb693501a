// The sessions of the C API.

#include "runtime/os/Process.h"
#include "runtime/session/Executor.h"
#include "runtime/session/Linked.h"

using namespace tfaot;
using namespace tfaot::runtime;

struct tfaot_session : HeapObject {
  Error error;
  Candidate device;
  /// Null if the session could not be opened.
  std::unique_ptr<Executor> executor;
};

namespace {

bool isOpen(const tfaot_session *session) { return session && session->executor; }

bool tryDevice(tfaot_session &session, const Candidate &candidate, const tfaot_options &options) {
  Error &error = session.error;
  if (!candidate.problem.empty())
    return error.fail("%s", candidate.problem.data());
  std::unique_ptr<Device> device =
      candidate.driver->open(tfaot_linked_program, candidate.index, options.threads, error);
  if (!device)
    return false;
  auto executor =
      std::make_unique<Executor>(tfaot_linked_program, std::move(device), options.profile, error);
  if (!executor)
    return error.outOfMemory();
  if (!executor->load())
    return false;
  session.device = candidate;
  session.executor = std::move(executor);
  error.clear();
  return true;
}

/// Takes the first device that can hold the model. If none can, gives each one's reason.
bool openBestDevice(tfaot_session &session, const char *name, const tfaot_options &options) {
  Array<Candidate> candidates;
  if (!selectDevices(linkedArtifact(), name, candidates, session.error))
    return false;
  Error reasons;
  for (const Candidate &candidate : candidates) {
    if (tryDevice(session, candidate, options))
      return true;
    reasons.append("%s%s: %s", candidates.size() > 1 ? "\n  " : " ", candidate.name.data(),
                   session.error.data());
  }
  return session.error.fail("%s%s",
                            candidates.size() > 1 ? "no device can run the model:" : "cannot use",
                            reasons.data());
}

const manifest::Kernel *findKernel(tfaot_session *session, size_t kernel) {
  if (!isOpen(session))
    return nullptr;
  const auto &kernels = *session->executor->getPlan().kernels();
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
  return openBestDevice(**session, name ? name : "auto", chosen) ? TFAOT_OK : TFAOT_FAILED;
}

void tfaot_session_close(tfaot_session *session) { delete session; }

const char *tfaot_session_error(const tfaot_session *session) {
  return session ? session->error.data() : "out of memory";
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
  return session->executor->run(signature, inputs) ? TFAOT_OK : TFAOT_FAILED;
}

tfaot_status tfaot_session_output(tfaot_session *session, size_t output, tfaot_tensor *tensor) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  if (size_t count = session->executor->getOutputCount(); output >= count) {
    session->error.fail("there is no output %zu; the last run left %zu", output, count);
    return TFAOT_MISUSE;
  }
  *tensor = session->executor->getOutput(output);
  return TFAOT_OK;
}

tfaot_status tfaot_session_reset(tfaot_session *session) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  session->executor->forgetRuns();
  return TFAOT_OK;
}

tfaot_status tfaot_session_describe(tfaot_session *session, tfaot_session_info *info) {
  if (!isOpen(session))
    return TFAOT_MISUSE;
  const Executor &executor = *session->executor;
  *info = {session->device.name.data(), session->device.description.data(),
           executor.getDevice().getProperties().threads, executor.getPlan().kernels()->size()};
  return TFAOT_OK;
}

tfaot_status tfaot_session_kernel(tfaot_session *session, size_t kernel, tfaot_kernel_info *info) {
  const manifest::Kernel *found = findKernel(session, kernel);
  if (!found)
    return TFAOT_MISUSE;
  const Executor::KernelProfile &profile = session->executor->getProfile(kernel);
  *info = {found->name()->c_str(), found->nodes()->size(), profile.launches,
           static_cast<double>(profile.nanoseconds) * 1e-9, profile.work};
  return TFAOT_OK;
}

const char *tfaot_session_kernel_node(tfaot_session *session, size_t kernel, size_t node) {
  const manifest::Kernel *found = findKernel(session, kernel);
  return found && node < found->nodes()->size() ? found->nodes()->Get(node)->c_str() : nullptr;
}
