// Ownership of host memory, without the C++ library's allocator or its exceptions.

#pragma once

#include "runtime/os/Memory.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

namespace tfaot::runtime {

/// The base of a class whose `new` returns null when there is no room.
struct HeapObject {
  static void *operator new(size_t bytes) noexcept { return os::allocate(bytes); }
  static void operator delete(void *memory) { os::release(memory); }
};

/// Moves `count` elements, as bytes, to a new block. Returns null if there is no room. Arrays of
/// every plain type share it, which keeps the runtime small.
[[gnu::noinline]] inline void *regrow(void *elements, size_t count, size_t &capacity, size_t wanted,
                                      size_t elementBytes) {
  wanted = std::max(wanted, 2 * capacity);
  void *larger =
      wanted > PTRDIFF_MAX / elementBytes ? nullptr : os::allocate(wanted * elementBytes);
  if (!larger)
    return nullptr;
  std::copy_n(static_cast<char *>(elements), count * elementBytes, static_cast<char *>(larger));
  os::release(elements);
  capacity = wanted;
  return larger;
}

/// A vector whose growth can fail. It keeps its memory when it shrinks.
template <typename T>
class Array {
public:
  Array() = default;
  Array(Array &&other) noexcept { swap(other); }
  Array &operator=(Array &&other) noexcept {
    swap(other);
    return *this;
  }
  ~Array() {
    clear();
    os::release(static_cast<void *>(elements));
  }

  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  T *data() { return elements; }
  const T *data() const { return elements; }
  T *begin() { return elements; }
  const T *begin() const { return elements; }
  T *end() { return elements + count; }
  const T *end() const { return elements + count; }
  T &operator[](size_t index) { return elements[index]; }
  const T &operator[](size_t index) const { return elements[index]; }

  [[nodiscard]] bool reserve(size_t wanted) { return wanted <= capacity || grow(wanted); }

  /// New elements are default-initialized, so numbers have no value yet.
  [[nodiscard]] bool resize(size_t wanted) {
    if (!reserve(wanted))
      return false;
    if (wanted > count)
      std::uninitialized_default_construct(end(), begin() + wanted);
    else
      std::destroy(begin() + wanted, end());
    count = wanted;
    return true;
  }

  [[nodiscard]] bool push(T value) {
    if (!reserve(count + 1))
      return false;
    std::construct_at(elements + count++, std::move(value));
    return true;
  }

  /// Drops the elements from `newEnd` on.
  void truncate(T *newEnd) {
    std::destroy(newEnd, end());
    count = newEnd - begin();
  }
  void clear() { truncate(begin()); }

private:
  void swap(Array &other) noexcept {
    std::swap(elements, other.elements);
    std::swap(count, other.count);
    std::swap(capacity, other.capacity);
  }

  bool grow(size_t wanted) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer.
    constexpr size_t elementBytes = sizeof(T);
    constexpr bool isPlain = std::is_trivially_copyable_v<T>;
    void *moved = isPlain ? static_cast<void *>(elements) : nullptr;
    auto *larger =
        static_cast<T *>(regrow(moved, isPlain ? count : 0, capacity, wanted, elementBytes));
    if (!larger)
      return false;
    if constexpr (!isPlain) {
      std::uninitialized_move(begin(), end(), larger);
      std::destroy(begin(), end());
      os::release(static_cast<void *>(elements));
    }
    elements = larger;
    return true;
  }

  T *elements = nullptr;
  size_t count = 0;
  size_t capacity = 0;
};

} // namespace tfaot::runtime
