#include "test/simulators/common/Counts.h"

#include "test/simulators/common/MainLoop.h"
#include "test/simulators/common/Settings.h"
#include "test/simulators/common/Violation.h"

#include <array>
#include <atomic>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <utility>

namespace tfaot::simulator {
namespace {

/// Writes the members of a JSON object, and its closing brace at the end of its scope.
class JsonObject {
public:
  explicit JsonObject(std::ostream &out) : out(out) { out << '{'; }
  JsonObject(const JsonObject &) = delete;
  JsonObject &operator=(const JsonObject &) = delete;
  ~JsonObject() { out << '}'; }

  /// The caller writes the value.
  std::ostream &key(std::string_view name) {
    return out << std::exchange(separator, ", ") << std::quoted(name) << ": ";
  }

private:
  std::ostream &out;
  const char *separator = "";
};

} // namespace

/// In the order of `InstructionClass`.
static constexpr std::array<std::string_view, 9> classNames = {
    "multiply_add", "float",       "integer", "global_load", "global_store",
    "local_load",   "local_store", "scalar",  "wait"};

static std::atomic<bool> launchedSinceWait = false;

static std::ofstream append(const char *path) {
  std::ofstream file(path, std::ios::app);
  if (!file)
    violation("TFAOT_SIMULATE_COUNTS names '%s', which cannot be written", path);
  return file;
}

static void writeMemory(JsonObject &json, const Tally &tally) {
  json.key("used_bytes") << tally.usedBytes;
  json.key("touched_bytes") << tally.touchedBytes;
  json.key("local_cycles") << tally.localCycles;
  json.key("conflict_cycles") << tally.conflictCycles;
}

static void writeClasses(std::ostream &out, const LaunchFacts &launch,
                         std::span<const Tally> tallies, const std::vector<bool> &included) {
  std::array<uint64_t, classNames.size()> issues = {};
  for (size_t i = 0; i < tallies.size(); ++i)
    if (std::optional<InstructionClass> kind = launch.instructions[i].kind; kind && included[i])
      issues[static_cast<size_t>(*kind)] += tallies[i].issues;
  JsonObject json(out);
  for (size_t kind = 0; kind < classNames.size(); ++kind)
    json.key(classNames[kind]) << issues[kind];
}

static std::string withSingleSpaces(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::string line;
  for (std::string word; words >> word;)
    line += (line.empty() ? "" : " ") + word;
  return line;
}

static void writeListing(std::ostream &out, const LaunchFacts &launch,
                         std::span<const Tally> tallies, const std::vector<bool> &mainLoop) {
  out << '[';
  for (size_t i = 0; i < tallies.size(); ++i) {
    if (!launch.instructions[i].kind)
      continue;
    JsonObject json(out << (i ? ", " : ""));
    json.key("text") << std::quoted(withSingleSpaces(launch.instructions[i].text));
    json.key("in_main_loop") << std::boolalpha << mainLoop[i];
    json.key("issues") << tallies[i].issues;
    writeMemory(json, tallies[i]);
  }
  out << ']';
}

static void writeLaunch(std::ostream &out, const LaunchFacts &launch,
                        std::span<const Tally> tallies) {
  JsonObject json(out);
  json.key("event") << std::quoted("launch");
  json.key("kernel") << std::quoted(launch.kernel);
  json.key("groups") << launch.groups;
  json.key("executed_groups") << sampleOf(launch.groups);
  json.key("group_size") << launch.groupSize;
  json.key("wave_size") << launch.waveSize;
  json.key("local_bytes") << launch.localBytes;
  if (launch.registers) {
    json.key("vector_registers") << launch.registers->vector;
    json.key("scalar_registers") << launch.registers->scalar;
    json.key("scratch_bytes") << launch.registers->scratchBytes;
  }

  std::vector<bool> mainLoop = findMainLoop(launch.instructions, tallies);
  writeClasses(json.key("instructions"), launch, tallies, std::vector(tallies.size(), true));
  writeClasses(json.key("main_loop"), launch, tallies, mainLoop);
  Tally total;
  for (const Tally &tally : tallies)
    total += tally;
  writeMemory(json, total);
  if (isListed(launch.kernel))
    writeListing(json.key("listing"), launch, tallies, mainLoop);
}

LaunchCounts::LaunchCounts(size_t instructions, unsigned segmentBytes)
    : path(countsPath()), instructions(instructions), segmentBytes(segmentBytes) {}

Counter *LaunchCounts::addCounter() {
  std::scoped_lock lock(mutex);
  return areWanted() ? &counters.emplace_back(instructions, segmentBytes) : nullptr;
}

void LaunchCounts::write(const LaunchFacts &launch) const {
  std::vector<Tally> tallies(instructions);
  for (const Counter &counter : counters)
    for (size_t i = 0; i < instructions; ++i)
      tallies[i] += counter.tallies[i];
  std::ofstream file = append(path);
  writeLaunch(file, launch, tallies);
  file << '\n';
  launchedSinceWait = true;
}

void countWait() {
  if (launchedSinceWait.exchange(false))
    append(countsPath()) << R"({"event": "wait"})" << '\n';
}

} // namespace tfaot::simulator
