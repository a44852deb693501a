// A GPU driver's shared library, which is loaded at run time.

#pragma once

#include "runtime/os/Process.h"
#include "runtime/support/Text.h"

#include <span>

namespace tfaot::runtime {

/// The base of a table of entry points. A table lists them as X(name, result, parameters...).
class Library {
public:
  /// Whether the machine has the driver at all.
  bool isInstalled = false;
  /// Why the driver may be hiding a card, although it lists other devices. Mostly empty.
  Text<512> hiddenCards;

protected:
  /// `advice` says how to get the library. If the system does not find it, the `lib` folder of each
  /// of the `prefixes` that is not empty is tried.
  bool open(const char *libraryName, const char *advice, Error &error,
            std::span<const char *const> prefixes = {});

  template <typename Function>
  bool bindIfPresent(const char *symbol, Function *&function) const {
    function = reinterpret_cast<Function *>(os::findSymbol(handle, symbol));
    return function != nullptr;
  }

  template <typename Function>
  bool bind(const char *symbol, Function *&function, Error &error) const {
    return bindIfPresent(symbol, function) ||
           error.fail(TFAOT_ERROR_DEVICE, "%s is too old: it lacks %s; update it", name, symbol);
  }

private:
  const char *name = nullptr;
  void *handle = nullptr;
};

#ifdef _WIN32
#define TFAOT_DRIVER_CALL __stdcall
#define TFAOT_LIBRARY_NAME(onLinux, onWindows) onWindows
#else
#define TFAOT_DRIVER_CALL
#define TFAOT_LIBRARY_NAME(onLinux, onWindows) onLinux
#endif

#define TFAOT_DECLARE_FUNCTION(name, Result, ...)                                                  \
  Result(TFAOT_DRIVER_CALL *name)(__VA_ARGS__) = nullptr;
/// Continues a condition, in a member function that has an `error`.
#define TFAOT_AND_BIND_FUNCTION(name, ...) &&bind(#name, name, error)
#define TFAOT_AND_BIND_IF_PRESENT(name, ...) &&bindIfPresent(#name, name)

/// A status that a user can do something about.
struct KnownStatus {
  int32_t status;
  const char *meaning;
  tfaot_error_code code = TFAOT_ERROR_DEVICE;
};

/// Fails unless `status` is 0, which is success in every driver. `action` follows "could not".
inline bool checkStatus(const char *driver, std::span<const KnownStatus> known, int32_t status,
                        const char *action, Error &error) {
  if (status == 0)
    return true;
  for (auto [knownStatus, meaning, code] : known)
    if (knownStatus == status)
      return error.fail(code, "%s could not %s: %s (status %d)", driver, action, meaning, status);
  return error.fail(TFAOT_ERROR_DEVICE, "%s could not %s (status %d)", driver, action, status);
}

} // namespace tfaot::runtime
