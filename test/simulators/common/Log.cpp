#include "test/simulators/common/Log.h"

#include "test/simulators/common/Violation.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace tfaot::simulator {

void logEvent(const char *format, ...) {
  static const char *path = std::getenv("TFAOT_SIMULATE_LOG");
  if (!path)
    return;
  static std::FILE *file = std::fopen(path, "w");
  if (!file)
    violation("cannot write the log '%s'", path);
  va_list arguments;
  va_start(arguments, format);
  std::vfprintf(file, format, arguments);
  va_end(arguments);
  std::fputc('\n', file);
  std::fflush(file);
}

} // namespace tfaot::simulator
