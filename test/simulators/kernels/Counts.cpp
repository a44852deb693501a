#include "test/simulators/kernels/Counts.h"

#include "test/simulators/kernels/Host.h"

#include <fstream>
#include <gtest/gtest.h>
#include <unistd.h>

namespace tfaot::simulator {

/// The line of the launch, which must be followed by that of one wait.
static std::string countsOf(const CountedChip &chip, const char *kernel, const char *sample = "") {
  std::string path = testing::TempDir() + "counts-" + std::to_string(getpid());
  setenv("TFAOT_SIMULATE_COUNTS", path.c_str(), /*overwrite=*/true);
  setenv("TFAOT_SIMULATE_SAMPLE", sample, /*overwrite=*/true);
  chip.run(kernel);
  unsetenv("TFAOT_SIMULATE_COUNTS");
  unsetenv("TFAOT_SIMULATE_SAMPLE");

  std::ifstream file(path);
  std::string launch, rest;
  std::getline(file, launch);
  std::getline(file, rest, '\0');
  EXPECT_EQ(rest, "{\"event\": \"wait\"}\n");
  unlink(path.c_str());
  return launch;
}

/// What follows the first member `key`.
static std::string after(const std::string &json, const std::string &key) {
  std::string label = '"' + key + "\": ";
  return json.substr(json.find(label)).substr(label.size());
}

static uint64_t number(const std::string &json, const std::string &key) {
  return std::stoull(after(json, key));
}

void expectSegments(const CountedChip &chip) {
  constexpr uint64_t words = 4 * itemCount;
  uint64_t waves = itemCount / chip.waveSize;
  struct Case {
    const char *kernel;
    uint64_t used, touched;
  };
  const Case cases[] = {
      {"storesWords", words, words},
      {"storesEveryOtherWord", words, 2 * words},
      {"storesFarApart", words, itemCount * chip.segmentBytes},
      {"storesAskew", words, words + waves * chip.segmentBytes},
      {"storesBackwards", words, words},
      {"storesInOddLanes", words / 2, words},
      {"copiesPairs", 4 * words, 4 * words},
      {"copiesQuads", 8 * words, 8 * words},
      {"loadsEachPairTwice", 3 * words, 3 * words},
      {"loadsOneWord", words + 4 * waves, words + waves * chip.segmentBytes},
  };
  for (auto [kernel, used, touched] : cases) {
    std::string counts = countsOf(chip, kernel);
    EXPECT_EQ(number(counts, "used_bytes"), used) << kernel;
    EXPECT_EQ(number(counts, "touched_bytes"), touched) << kernel;
  }
}

void expectBankConflicts(const CountedChip &chip) {
  constexpr uint64_t lanes = 32;
  /// The cycles of the writes and the reads together, for so many lanes.
  struct Case {
    const char *kernel;
    uint64_t cycles, lost;
  };
  const Case cases[] = {
      {"sharesBytes", 2, 0},    {"sharesWords", 2, 0},        {"sharesEveryOtherWord", 4, 2},
      {"sharesColumn", 64, 62}, {"sharesPaddedColumn", 2, 0}, {"broadcastsColumn", 34, 32},
      {"sharesPairs", 4, 0},    {"sharesQuads", 8, 0},        {"sharesEveryOtherQuad", 16, 8},
      {"sharesTwoRows", 4, 0},
  };
  for (auto [kernel, cycles, lost] : cases) {
    std::string counts = countsOf(chip, kernel);
    EXPECT_EQ(number(counts, "local_cycles"), cycles * itemCount / lanes) << kernel;
    EXPECT_EQ(number(counts, "conflict_cycles"), lost * itemCount / lanes) << kernel;
  }
}

void expectClasses(const CountedChip &chip) {
  const std::pair<const char *, uint64_t> classes[] = {
      {"multiply_add", 1}, {"float", 2},        {"integer", 3},
      {"global_load", 1},  {"global_store", 1}, {"local_load", 1},
      {"local_store", 1},  {"scalar", 2},       {"wait", 1}};
  std::string counts = countsOf(chip, "issuesEachClass");
  EXPECT_EQ(number(counts, "wave_size"), chip.waveSize);
  for (auto [name, issues] : classes) {
    EXPECT_EQ(number(counts, name), issues * itemCount / chip.waveSize) << name;
    EXPECT_EQ(number(after(counts, "main_loop"), name), 0) << name;
  }
}

void expectMainLoop(const CountedChip &chip) {
  constexpr uint64_t inNest = uint64_t{5} * (1 + 3 * 2), elsewhere = 1 + 4;
  uint64_t waves = itemCount / chip.waveSize;
  std::string counts = countsOf(chip, "loops"), loop = after(counts, "main_loop");
  EXPECT_EQ(number(counts, "multiply_add"), (inNest + elsewhere) * waves);
  EXPECT_EQ(number(loop, "multiply_add"), inNest * waves);
  EXPECT_EQ(number(loop, "float"), 0);
  EXPECT_EQ(number(loop, "global_store"), 0);
}

void expectSampleToAgree(const CountedChip &chip) {
  std::string all = countsOf(chip, "differsAtTheEnds");
  std::string sampled = countsOf(chip, "differsAtTheEnds", "5");
  EXPECT_EQ(number(all, "executed_groups"), GroupCount);
  EXPECT_EQ(number(sampled, "executed_groups"), 5);
  EXPECT_EQ(after(sampled, "group_size"), after(all, "group_size"));
}

} // namespace tfaot::simulator
