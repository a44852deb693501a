#include "runtime/os/Entropy.h"

#include "runtime/abi/Checksum.h"
#include "runtime/os/Process.h"

#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tfaot::runtime::os {

uint64_t entropy() {
  // Linux has had getrandom since 3.17. Before it, the time, the thread and its stack must do.
  int64_t sources[] = {0, now(), syscall(SYS_gettid), reinterpret_cast<intptr_t>(&sources)};
  syscall(SYS_getrandom, sources, sizeof sources[0], GRND_NONBLOCK);
  return checksum(sources, sizeof sources);
}

uint32_t processId() { return getpid(); }

} // namespace tfaot::runtime::os
