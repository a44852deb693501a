// The memory that a group shares. Each byte remembers who touched it since the last barrier, so a
// race is found whatever order the work-items ran in, and even within one wave.

#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace tfaot::simulator {

class LocalMemory {
public:
  explicit LocalMemory(uint32_t size);

  /// Forgets all contents, for the next group.
  void reset();
  /// Every work-item of the group has reached a barrier.
  void barrier();

  /// The `Size` bytes at `address`, checked for a read by the group's work-item `item`.
  template <unsigned Size>
  [[gnu::always_inline]] const uint8_t *read(uint64_t address, unsigned item,
                                             unsigned alignment = Size) {
    checkRange("read", address, Size, alignment);
    Stamp mine = phase + static_cast<Stamp>(item);
    auto writer = load<Size>(writers, address), reader = load<Size>(readers, address);
    if (any((writer == never) | ((writer >= phase) & (writer != mine))))
      reportConflict(/*writing=*/false, address, Size, item);
    auto alone = (reader < phase) | (reader == mine);
    store(readers, address, alone ? mine : phase + several);
    return &bytes[address];
  }

  /// LLVM loads four words for three, so the last need not have been written.
  const uint8_t *readWidened(uint64_t address, unsigned item) {
    checkRange("read", address, 16, 16);
    if (writers[address + 12] != never)
      return read<16>(address, item);
    read<4>(address + 8, item);
    return read<8>(address, item);
  }

  /// The same as `read`, for a write.
  template <unsigned Size>
  [[gnu::always_inline]] uint8_t *write(uint64_t address, unsigned item,
                                        unsigned alignment = Size) {
    checkRange("write", address, Size, alignment);
    Stamp mine = phase + static_cast<Stamp>(item);
    auto writer = load<Size>(writers, address), reader = load<Size>(readers, address);
    if (any(((writer >= phase) & (writer != mine)) | ((reader >= phase) & (reader != mine))))
      reportConflict(/*writing=*/true, address, Size, item);
    store(writers, address, Stamps<Size>{} + mine);
    return &bytes[address];
  }

private:
  /// A phase, which lasts from one barrier to the next, plus a work-item.
  using Stamp = int32_t;
  /// `Size` is a power of two.
  template <unsigned Size>
  using Stamps [[gnu::vector_size(Size * sizeof(Stamp))]] = Stamp;

  static constexpr Stamp never = 0;
  /// Stands for a work-item. No group has more than 1024.
  static constexpr Stamp several = 1024;
  static constexpr Stamp phaseStep = 2048;

  template <unsigned Size>
  [[gnu::always_inline]] static Stamps<Size> load(const std::vector<Stamp> &from, uint64_t at) {
    Stamps<Size> stamps;
    std::memcpy(&stamps, &from[at], sizeof stamps);
    return stamps;
  }
  [[gnu::always_inline]] static void store(std::vector<Stamp> &to, uint64_t at, auto stamps) {
    std::memcpy(&to[at], &stamps, sizeof stamps);
  }
  [[gnu::always_inline]] static bool any(auto conditions) {
    return __builtin_reduce_or(conditions < 0);
  }

  void checkRange(const char *access, uint64_t address, unsigned size, unsigned alignment) const {
    if (address >= bytes.size() || address + size > bytes.size() || (address & (alignment - 1)))
      reportRange(access, address, size, alignment);
  }
  [[noreturn]] void reportRange(const char *access, uint64_t address, unsigned size,
                                unsigned alignment) const;
  [[noreturn]] void reportConflict(bool writing, uint64_t address, unsigned size,
                                   unsigned item) const;

  std::vector<uint8_t> bytes;
  std::vector<Stamp> writers, readers;
  Stamp phase = phaseStep;
};

/// Three words are aligned as four are.
template <>
inline const uint8_t *LocalMemory::read<12>(uint64_t address, unsigned item,
                                            unsigned /*alignment*/) {
  read<4>(address + 8, item);
  return read<8>(address, item, 16);
}

template <>
inline uint8_t *LocalMemory::write<12>(uint64_t address, unsigned item, unsigned /*alignment*/) {
  write<4>(address + 8, item);
  return write<8>(address, item, 16);
}

} // namespace tfaot::simulator
