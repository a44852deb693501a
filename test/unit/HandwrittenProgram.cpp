// What the compiler would generate for a model small enough to write by hand:
//
//   lookup(x: float32[n], rows: int32[n]) -> y = x * table[rows], echo = x, positives = #(y > 0)
//
// The output `kept` is the first `positives` elements of y, so its shape depends on data.

#include "runtime/abi/Program.h"

#include <cstddef>

namespace {

enum Kernel : uint8_t { Scale, Count };
enum Check : uint8_t { LengthsDiffer, RowOutOfRange };

constexpr int64_t tableSize = 4;
/// Where the table lies in its segment, and the count in the arena.
constexpr int64_t tableOffset = 64;
constexpr int64_t countOffset = 64;

int64_t word(tfaot_buffer *buffer) { return reinterpret_cast<int64_t>(buffer); }

template <typename T>
T *tensorAt(const int64_t *words, size_t index) {
  return reinterpret_cast<T *>(words[2 * index] + words[2 * index + 1]);
}

} // namespace

extern "C" {

void scaleKernel(const int64_t *words, int32_t *status, void *, tfaot_share *share) {
  const auto *x = tensorAt<float>(words, 0);
  const auto *rows = tensorAt<int32_t>(words, 1);
  const auto *table = tensorAt<float>(words, 2);
  auto *y = tensorAt<float>(words, 3);
  int64_t n = words[8];
  for (int64_t i = n * share->begin / tfaot_whole_launch; i < n * share->end / tfaot_whole_launch;
       ++i) {
    bool isInRange = rows[i] >= 0 && rows[i] < tableSize;
    if (!isInRange)
      *status = RowOutOfRange + 1;
    y[i] = x[i] * table[isInRange ? rows[i] : 0];
  }
}

void countKernel(const int64_t *words, int32_t *status, void *, tfaot_share *share) {
  if (share->begin != 0)
    return;
  int32_t count = 0;
  for (int64_t i = 0; i < words[4]; ++i)
    count += tensorAt<float>(words, 0)[i] > 0 ? 1 : 0;
  *tensorAt<int32_t>(words, 1) = count;
}

int32_t lookupEntry(tfaot_run *run) {
  int64_t n = tfaot_host_input_dim(run, 0, 0);
  if (int64_t other = tfaot_host_input_dim(run, 1, 0); other != n) {
    tfaot_host_fail(run, LengthsDiffer, n, other);
    return 1;
  }
  tfaot_buffer *x = tfaot_host_input(run, 0);
  tfaot_buffer *arena = tfaot_host_arena(run, 0);
  tfaot_buffer *y = tfaot_host_allocate(run, n * 4);
  if (!y)
    return 1;

  int64_t rows = word(tfaot_host_input(run, 1));
  int64_t weights = word(tfaot_host_weights(run, 1));
  const int64_t scaleWords[] = {word(x), 0, rows, 0, weights, tableOffset, word(y), 0, n};
  const int64_t countWords[] = {word(y), 0, word(arena), countOffset, n};
  tfaot_launch_size scaleSize = {{1, 1, n}, 8 * n};
  tfaot_launch_size countSize = {{1, 1, 1}, n};
  int32_t count = 0;
  if (tfaot_host_launch(run, Scale, scaleWords, &scaleSize) ||
      tfaot_host_launch(run, Count, countWords, &countSize) ||
      tfaot_host_read(run, arena, countOffset, &count, sizeof(count)))
    return 1;

  int64_t kept = count;
  tfaot_host_output(run, 0, y, 0, &n);
  tfaot_host_output(run, 1, x, 0, &n);
  tfaot_host_output(run, 2, arena, countOffset, nullptr);
  tfaot_host_output(run, 3, y, 0, &kept);
  return 0;
}
}
