#include "runtime/tensorflow/SessionPool.h"

#include "runtime/session/Linked.h"

namespace tfaot::runtime::tf {

static bool namesCpu(std::string_view device) { return device.starts_with("cpu"); }

bool SessionPool::chooseDevice(const Config &config, TF_Status &status) {
  if (!config.allowsGpu)
    device.assign("cpu");
  if (!config.allowsGpu || config.gpu == 0)
    return true;
  struct Search {
    size_t toSkip;
    Text<64> &found;
  } search{config.gpu, device};
  auto visit = [](void *context, const tfaot_device_info *info) {
    auto &[toSkip, found] = *static_cast<Search *>(context);
    if (!namesCpu(info->name) && found.empty() && toSkip-- == 0)
      found.assign("%s", info->name);
  };
  tfaot_list_devices(visit, &search);
  // Like TensorFlow's library for CPUs, one without GPU code ignores the list.
  return !device.empty() || !linkedManifest().gpu_plan() ||
         status.fail(Code::InvalidArgument, "visible_device_list names GPU %zu, which is not there",
                     config.gpu);
}

tfaot_session *SessionPool::openAnother(TF_Status &status) const {
  tfaot_options options{device.empty() ? nullptr : device.data(), threads};
  tfaot_session *session = nullptr;
  if (tfaot_session_open(&options, &session) == TFAOT_OK)
    return session;
  status.fail(Code::Internal, "%s", tfaot_session_error(session));
  tfaot_session_close(session);
  return nullptr;
}

bool SessionPool::open(const Config &config, TF_Status &status) {
  threads = config.threadsPerRun;
  size_t cores = os::usableCores();
  // All runs must see one state.
  maxSessions = linkedManifest().state() ? 1
                : config.concurrentRuns  ? std::min(config.concurrentRuns, cores)
                                         : cores;
  if (!idle.reserve(maxSessions))
    return status.outOfMemory();
  tfaot_session *first = chooseDevice(config, status) ? openAnother(status) : nullptr;
  if (!first)
    return false;
  tfaot_session_info info;
  tfaot_session_describe(first, &info);
  onGpu = !namesCpu(info.device);
  // A GPU does one run at a time, and each session would take an arena from its memory.
  if (onGpu)
    maxSessions = 1;
  else
    device.assign("%s", info.device);
  opened = 1;
  giveBack(first);
  return status.succeed();
}

template <typename Test>
void SessionPool::await(Test isDone) {
  for (bool isFirst = true;; isFirst = false) {
    uint32_t seen = 0;
    {
      Lock lock(mutex);
      waiting -= !isFirst;
      if (isDone())
        return;
      ++waiting;
      seen = changes;
    }
    os::sleepWhileEqual(changes, seen);
  }
}

tfaot_session *SessionPool::take() {
  tfaot_session *session = nullptr;
  await([&] {
    if (isClosed)
      return true;
    if (!idle.empty()) {
      session = idle[idle.size() - 1];
      idle.truncate(idle.end() - 1);
    } else if (TF_Status unheard; opened < maxSessions) {
      session = openAnother(unheard);
      session ? ++opened : maxSessions = opened;
    }
    return session != nullptr;
  });
  return session;
}

void SessionPool::giveBack(tfaot_session *session) {
  Lock lock(mutex);
  (void)idle.push(session);
  ++changes;
  if (waiting > 0)
    os::wakeAll(changes);
}

void SessionPool::close() {
  await([&] {
    isClosed = true;
    for (tfaot_session *session : idle)
      tfaot_session_close(session);
    opened -= idle.size();
    idle.clear();
    return opened == 0;
  });
}

} // namespace tfaot::runtime::tf
