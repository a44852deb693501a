#include "test/simulators/common/Violation.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

namespace tfaot::simulator {

static thread_local const Site *innermost = nullptr;

Site::Site(std::function<std::string()> describe)
    : describe(std::move(describe)), outer(std::exchange(innermost, this)) {}

Site::~Site() { innermost = outer; }

void violation(const char *format, ...) {
  // Never unlocked: of two threads that fail at once, one speaks.
  static std::mutex speaker;
  speaker.lock();

  std::fputs("simulator: ", stderr);
  if (innermost)
    std::fprintf(stderr, "%s: ", innermost->describe().c_str());
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(stderr, format, arguments);
  va_end(arguments);
  std::fputc('\n', stderr);
  std::_Exit(violationStatus);
}

} // namespace tfaot::simulator
