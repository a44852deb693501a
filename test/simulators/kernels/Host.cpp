#include "test/simulators/kernels/Host.h"

#include <algorithm>
#include <barrier>
#include <bit>
#include <limits>
#include <random>
#include <sstream>
#include <thread>

namespace tfaot::simulator {

// On the host each work-item of a group is a thread.
static thread_local uint32_t thisItem, thisGroup;
static thread_local std::barrier<> *groupBarrier;

extern "C" {
uint32_t localId() { return thisItem; }
uint32_t groupId() { return thisGroup; }
void barrier() { groupBarrier->arrive_and_wait(); }

using Kernel = void(const uint64_t *, uint64_t *);
Kernel integers8, integers16, integers32, integers64, wideIntegers, floats, doubles, conversions,
    accessWidths, divergence, localMemory;
}

std::span<const AgreeingKernel> agreeingKernels() {
  static constexpr AgreeingKernel kernels[] = {
      {"integers8", integers8},   {"integers16", integers16},     {"integers32", integers32},
      {"integers64", integers64}, {"wideIntegers", wideIntegers}, {"floats", floats},
      {"doubles", doubles},       {"conversions", conversions},   {"accessWidths", accessWidths},
      {"divergence", divergence}, {"localMemory", localMemory},
  };
  return kernels;
}

std::span<const BrokenKernel> brokenKernels() {
  static constexpr BrokenKernel kernels[] = {
      {"readsPastTheEnd", "out-of-bounds read"},
      {"writesPastTheEnd", "out-of-bounds write"},
      {"readsMisaligned", "misaligned read"},
      {"readsUnwritten", "read of memory never written"},
      {"readsUnwrittenLocal", "read of local memory never written"},
      {"writesPastLocal", "out-of-bounds write .* of local memory"},
      {"lacksBarrierAfterWrite", "race in local memory.* reads what"},
      {"lacksBarrierAfterRead", "race in local memory.* overwrites what another read"},
      {"writesOneLocalWordTogether", "race in local memory.* overwrites what work-item"},
      {"divergesAtBarrier", "divergent barrier"},
  };
  return kernels;
}

template <typename Float, typename Bits>
static void addEdgeCases(std::vector<uint64_t> &words) {
  using Limits = std::numeric_limits<Float>;
  for (Float value : {Float(1), Float(-1.5), Float(2.5), Float(-0.3), Float(0x1p31), Limits::min(),
                      Limits::max(), Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()})
    words.push_back(std::bit_cast<Bits>(value));
}

std::vector<uint64_t> operands() {
  std::vector<uint64_t> edges = {0, 1, 3, ~uint64_t{0}, ~uint64_t{6}};
  for (int bits : {8, 16, 32, 64}) {
    uint64_t sign = uint64_t{1} << (bits - 1);
    edges.insert(edges.end(), {sign, sign - 1});
  }
  addEdgeCases<float, uint32_t>(edges);
  addEdgeCases<double, uint64_t>(edges);

  std::vector<uint64_t> words;
  for (uint64_t a : edges)
    for (uint64_t b : edges)
      words.insert(words.end(), {a, b});
  std::mt19937_64 random; // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  while (words.size() < itemCount * OperandCount) {
    uint64_t word = random();
    words.push_back(word % 3 ? word : word >> random() % 64);
  }
  return words;
}

static std::vector<uint64_t> runOnHost(Kernel *kernel, const std::vector<uint64_t> &in) {
  std::vector<uint64_t> out(itemCount * ResultCount);
  std::barrier<> shared(GroupSize);
  std::vector<std::jthread> items;
  items.reserve(GroupSize);
  for (uint32_t item = 0; item < GroupSize; ++item)
    items.emplace_back([&, item] {
      thisItem = item;
      groupBarrier = &shared;
      for (thisGroup = 0; thisGroup < GroupCount; ++thisGroup) {
        kernel(in.data(), out.data());
        barrier();
      }
    });
  items.clear();
  return out;
}

std::string differenceFromHost(const AgreeingKernel &kernel, std::span<const uint64_t> results) {
  std::vector<uint64_t> in = operands(), expected = runOnHost(kernel.onHost, in);
  if (results.size() != expected.size())
    return "wrong number of results";
  size_t at = std::ranges::mismatch(expected, results).in1 - expected.begin();
  if (at == expected.size())
    return "";
  size_t item = at / ResultCount;
  std::ostringstream text;
  text << "result " << at % ResultCount << " of work-item " << item << std::hex << std::showbase
       << ", on " << in[item * OperandCount] << " and " << in[item * OperandCount + 1] << ", is "
       << results[at] << " but " << expected[at] << " on the host";
  return text.str();
}

} // namespace tfaot::simulator
