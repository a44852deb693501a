// Any number of threads may run a TF_Session, and one at a time a session of tfaot. So the first
// stands for as many of the second as have been needed at once.

#pragma once

#include "runtime/include/tfaot.h"
#include "runtime/os/Lock.h"
#include "runtime/tensorflow/Config.h"

namespace tfaot::runtime::tf {

class SessionPool {
public:
  SessionPool() = default;
  SessionPool(const SessionPool &) = delete;
  ~SessionPool() { close(); }

  /// Opens the first session, which settles the device.
  bool open(const Config &config, TF_Status &status);
  /// Waits for the runs that have begun.
  void close();
  bool isOnGpu() const { return onGpu; }

  /// Waits for a session if no more can be opened. Returns null once the pool is closed.
  tfaot_session *take();
  void giveBack(tfaot_session *session);

private:
  bool chooseDevice(const Config &config, TF_Status &status);
  tfaot_session *openAnother(TF_Status &status) const;
  /// Calls `isDone` under the lock, and again after each change, until it returns true.
  template <typename Test>
  void await(Test isDone);

  Text<64> device;
  size_t threads = 0;
  bool onGpu = false;

  Mutex mutex;
  std::atomic<uint32_t> changes = 0;
  /// It has room for all, so that giving one back cannot fail.
  Array<tfaot_session *> idle;
  size_t opened = 0, maxSessions = 0, waiting = 0;
  bool isClosed = false;
};

} // namespace tfaot::runtime::tf
