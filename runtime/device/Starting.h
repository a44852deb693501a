// Tells the executable whose driver is starting, so that it knows which to blame for a crash.

#pragma once

namespace tfaot::runtime {

/// Lasts while a kind's devices are found, or while one is opened.
class Starting {
public:
  /// Gets a name as --device spells it, and then null. Returns why that must not start, or null.
  /// A library has none.
  static constinit inline const char *(*watcher)(const char *name) = nullptr;

  explicit Starting(const char *name) : problem(watcher ? watcher(name) : nullptr) {}
  Starting(const Starting &) = delete;
  ~Starting() {
    if (watcher)
      watcher(nullptr);
  }

  const char *const problem;
};

} // namespace tfaot::runtime
