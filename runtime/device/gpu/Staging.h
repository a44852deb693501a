// Host memory that a GPU copies to and from while the host goes on.

#pragma once

#include "runtime/os/Array.h"

namespace tfaot::runtime {

/// Hands out pieces, and takes them all back once the device has been waited for. It keeps its
/// blocks, so a run like the last one allocates nothing.
class Staging {
public:
  /// Where the blocks come from.
  class Source {
  public:
    /// Returns null if there is no room, which is no error.
    virtual void *allocateStaging(size_t bytes) = 0;
    /// Queued copies may still use the block.
    virtual void releaseStaging(void *block) = 0;

  protected:
    ~Source() = default;
  };

  explicit Staging(Source &source) : source(source) {}

  /// Returns null if there is no room.
  void *take(size_t bytes);
  /// Has `deliver` copy a piece to `to`.
  [[nodiscard]] bool promise(void *to, const void *piece, size_t bytes) {
    return promises.push({to, piece, bytes});
  }
  bool isInUse() const { return std::ranges::any_of(blocks, &Block::used); }

  /// For when the device has finished with every piece.
  void deliver();
  /// For when it has failed, and may never finish with them.
  void dropPromises() { promises.clear(); }
  void releaseBlocks();

private:
  struct Block {
    char *memory;
    size_t bytes;
    size_t used;
  };

  struct Promise {
    void *to;
    const void *piece;
    size_t bytes;
  };

  Source &source;
  Array<Block> blocks;
  size_t totalBytes = 0;
  Array<Promise> promises;
};

} // namespace tfaot::runtime
