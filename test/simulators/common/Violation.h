// How a simulator reports what real hardware would let pass, or answer with a wrong number.

#pragma once

#include <functional>
#include <string>

namespace tfaot::simulator {

/// No artifact exits with this status itself.
constexpr int violationStatus = 86;

/// Prints `simulator: <site>: <cause>` and ends the process.
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void violation(const char *format, ...);

/// While it lives, violations on this thread say where they happened: in which call, or in which
/// kernel and instruction. `describe` runs only then, so a site costs an interpreter nothing.
class Site {
public:
  explicit Site(std::function<std::string()> describe);
  explicit Site(const char *name) : Site([name] { return name; }) {}
  Site(const Site &) = delete;
  Site &operator=(const Site &) = delete;
  ~Site();

  const std::function<std::string()> describe;

private:
  const Site *outer;
};

} // namespace tfaot::simulator
