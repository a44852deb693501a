#pragma once

// What the vendor's headers declare is what this library exports.
#pragma GCC visibility push(default)
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#pragma GCC visibility pop

#include "test/simulators/common/Log.h"
#include "test/simulators/common/Violation.h"

#include <cstring>
#include <list>
#include <mutex>

namespace tfaot::simulator::hsa {

/// Lasts for one call of the API, which it names in violations. Calls run one at a time.
class Call {
public:
  /// The API must be initialized, unless `needsInit` is false.
  explicit Call(bool needsInit = true, const char *name = __builtin_FUNCTION());

private:
  std::scoped_lock<std::recursive_mutex> lock;
  Site site;
};

template <typename Handle, typename T>
Handle handleOf(const T &object) {
  return {reinterpret_cast<uint64_t>(&object)};
}

/// The live objects of one type. They are never destroyed at exit, when calls may still come.
template <typename T>
std::list<T> &all() {
  static auto *objects = new std::list<T>;
  return *objects;
}

/// A handle that names no live object is a violation, since ROCr would mostly just follow it.
template <typename T, typename Handle>
T &objectOf(Handle handle) {
  for (T &object : all<T>())
    if (handleOf<Handle>(object).handle == handle.handle)
      return object;
  violation("the handle %#lx names no live object of its type", handle.handle);
}

template <typename T>
hsa_status_t destroy(const T &object) {
  all<T>().remove_if([&](const T &other) { return &other == &object; });
  return HSA_STATUS_SUCCESS;
}

/// Answers a query. `T` is spelled out, as the header's comment on the attribute gives it.
template <typename T>
hsa_status_t answer(void *destination, const std::type_identity_t<T> &value) {
  std::memcpy(destination, &value, sizeof value);
  return HSA_STATUS_SUCCESS;
}

[[noreturn]] inline void unknownAttribute(unsigned attribute) {
  violation("the attribute %#x is not simulated", attribute);
}

} // namespace tfaot::simulator::hsa
