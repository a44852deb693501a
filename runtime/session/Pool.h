// Device memory whose size is known only at run time.

#pragma once

#include "runtime/device/Device.h"

namespace tfaot::runtime {

/// Rounds sizes up to a few classes and keeps released blocks, so that a run like the last one asks
/// the device for nothing.
class Pool {
public:
  Pool(Device &device, Error &error) : device(device), error(error) {}
  Pool(const Pool &) = delete;
  ~Pool();

  /// Returns null after saying why not.
  tfaot_buffer *allocate(uint64_t bytes);
  /// Ignores a buffer that is not one of the blocks in use, or is kept.
  void release(tfaot_buffer *buffer);
  /// A block in use that is kept outlasts runs.
  void keep(tfaot_buffer *buffer, bool isKept) { lowerBound(buffer)->isKept = isKept; }

  /// Takes back every block that is not kept, and frees those that recent runs had no use for.
  /// Their order is then fixed, so equal runs get the same addresses and a device can replay them.
  void startRun();
  /// Frees every block that is not kept.
  void clear();

private:
  /// Four to each power of two, so less than a quarter of a block is wasted.
  static constexpr unsigned classesPerDoubling = 4;
  static constexpr unsigned classCount = classesPerDoubling * 64;

  struct Block {
    tfaot_buffer *buffer;
    tfaot_buffer *nextFree;
    uint64_t lastRun;
    unsigned sizeClass;
    bool inUse;
    bool isKept = false;
  };

  static unsigned classOf(size_t bytes);
  static size_t bytesOf(unsigned sizeClass);

  Block *lowerBound(tfaot_buffer *buffer);
  tfaot_buffer *addBlock(unsigned sizeClass);
  void pushFree(Block &block);
  /// Frees the spare blocks that were last used before `run`.
  void trim(uint64_t run);

  Device &device;
  Error &error;
  /// Sorted by buffer. A device's buffer may be a mere handle, so it can hold no header.
  Array<Block> blocks;
  tfaot_buffer *firstFree[classCount] = {};
  uint64_t currentRun = 0;
};

/// Allocates straight from the device, within its limit on the size of a buffer.
tfaot_buffer *allocateBuffer(Device &device, uint64_t bytes, Error &error);

} // namespace tfaot::runtime
