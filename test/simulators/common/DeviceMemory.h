// The memory that kernels address. Its addresses fault on the host, and its bytes lie elsewhere,
// each with a mark that says whether it was ever written.

#pragma once

#include <cstdint>
#include <cstring>
#include <deque>
#include <mutex>

namespace tfaot::simulator {

enum class Placement {
  Device,
  /// The host uses the same addresses. Its writes cannot be seen, so all bytes count as written.
  Host,
};

struct Block {
  uint64_t address = 0;
  uint64_t size = 0;
  Placement placement = Placement::Device;
  uint8_t *bytes = nullptr;
  /// 1 for each byte that was written.
  uint8_t *written = nullptr;
  /// Whether the device may touch it. A host block starts out forbidden.
  bool allowed = false;
  bool freed = false;
};

class DeviceMemory {
public:
  /// There is one, since it owns a range of the process's addresses and handles faults in it.
  static DeviceMemory &get();

  /// Null if the machine has no room. Blocks have gaps between them, and no address is used twice.
  Block *allocate(uint64_t size, Placement placement = Placement::Device);
  /// `address` must be the start of a live block.
  void free(uint64_t address);

  /// Whether `address` is in the simulated range, be it in a block or not.
  bool contains(uint64_t address) const { return address - base < rangeSize; }
  /// The block, live or freed, that `address` is in or just behind; else null.
  Block *find(uint64_t address) const {
    return contains(address) ? blockOfPage[(address - base) / pageSize] : nullptr;
  }

  /// The bytes at `address`, checked for a read by the device. `alignment` is a power of two.
  [[gnu::always_inline]] const uint8_t *read(uint64_t address, uint64_t size,
                                             uint64_t alignment = 1) const {
    const Block &block = check("read", address, size, alignment);
    uint64_t offset = address - block.address;
    if (!allWritten(block.written + offset, size))
      reportUnwritten(block, offset, size);
    return block.bytes + offset;
  }

  /// For the loads that LLVM widens past a tensor's end, where only the start must be written.
  const uint8_t *readWidened(uint64_t address, uint64_t size, uint64_t alignment,
                             uint64_t needed) const {
    check("read", address, size, alignment);
    return read(address, needed);
  }

  /// The bytes at `address`, checked for a write. They count as written from now on.
  [[gnu::always_inline]] uint8_t *write(uint64_t address, uint64_t size,
                                        uint64_t alignment = 1) const {
    const Block &block = check("write", address, size, alignment);
    uint64_t offset = address - block.address;
    std::memset(block.written + offset, 1, size);
    return block.bytes + offset;
  }

  /// Copies within the device. Unwritten bytes may be copied, and stay unwritten.
  void copy(uint64_t to, uint64_t from, uint64_t size) const;

private:
  /// A page belongs to one block at most, so that finding a block is one look-up.
  static constexpr uint64_t pageSize = uint64_t{1} << 20;
  /// Bounds all that a process ever allocates.
  static constexpr uint64_t rangeSize = uint64_t{256} << 30;

  DeviceMemory();

  [[gnu::always_inline]] const Block &check(const char *access, uint64_t address, uint64_t size,
                                            uint64_t alignment) const {
    const Block *block = find(address);
    if (!block || !block->allowed || size > block->size ||
        address - block->address > block->size - size || (address & (alignment - 1)))
      reportAccess(access, address, size, alignment);
    return *block;
  }

  [[gnu::always_inline]] static bool allWritten(const uint8_t *marks, uint64_t size) {
    constexpr uint32_t wordOfMarks = 0x01010101;
    bool all = true;
    uint64_t i = 0;
    for (; i + sizeof wordOfMarks <= size; i += sizeof wordOfMarks)
      all &= std::memcmp(marks + i, &wordOfMarks, sizeof wordOfMarks) == 0;
    for (; i < size; ++i)
      all &= marks[i] != 0;
    return all;
  }

  [[noreturn]] void reportAccess(const char *access, uint64_t address, uint64_t size,
                                 uint64_t alignment) const;
  [[noreturn]] static void reportUnwritten(const Block &block, uint64_t offset, uint64_t size);

  uint64_t base;
  Block **blockOfPage;
  /// The first page is a gap.
  uint64_t nextPage = 1;
  std::deque<Block> blocks;
  std::mutex mutex;
};

} // namespace tfaot::simulator
