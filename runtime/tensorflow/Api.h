// What all parts of the stand-in for libtensorflow share: the types whose layout is TensorFlow's,
// and statuses.

#pragma once

#include "runtime/os/Array.h"
#include "runtime/support/Text.h"

#include <span>

// The structs that are returned have members that C lacks, but C's layout.
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"

#ifdef _WIN32
#define TF_EXPORT extern "C" __declspec(dllexport)
#else
#define TF_EXPORT extern "C" [[gnu::visibility("default")]]
#endif

namespace tfaot::runtime::tf {

/// The numbers are TensorFlow's own.
enum class Code : int {
  Ok = 0,
  InvalidArgument = 3,
  NotFound = 5,
  ResourceExhausted = 8,
  FailedPrecondition = 9,
  OutOfRange = 11,
  Unimplemented = 12,
  Internal = 13,
};

/// An array that the caller passes with an int for its length.
template <typename T>
std::span<T> counted(T *first, int count) {
  return {first, static_cast<size_t>(std::max(count, 0))};
}

/// Replaces `text` with these strings, one after another, and a NUL.
[[nodiscard]] bool concatenate(Array<char> &text, std::initializer_list<const char *> pieces);

} // namespace tfaot::runtime::tf

/// Every call that takes one sets it, also when it succeeds.
struct TF_Status : tfaot::runtime::HeapObject {
  using Code = tfaot::runtime::tf::Code;

  /// Returns true.
  bool succeed();
  /// Returns false.
  [[gnu::format(printf, 3, 4), gnu::cold]] bool fail(Code why, const char *format, ...);
  bool outOfMemory() { return fail(Code::ResourceExhausted, "out of memory"); }
  /// Passes on what was just allocated.
  template <typename T>
  T *made(T *object) {
    object ? succeed() : outOfMemory();
    return object;
  }

  Code code = Code::Ok;
  tfaot::runtime::Text<tfaot::runtime::errorCapacity> message;
};

struct TF_Buffer : tfaot::runtime::HeapObject {
  /// Makes an empty buffer hold a copy.
  [[nodiscard]] bool fill(const void *from, size_t bytes);

  const void *data = nullptr;
  size_t length = 0;
  void (*deallocate)(void *data, size_t length) = nullptr;
};

struct TF_Operation;

/// TF_Input is the same.
struct TF_Output {
  TF_Operation *operation;
  int index;
};
