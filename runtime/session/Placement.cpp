#include "runtime/session/Placement.h"

namespace tfaot::runtime {

bool Placement::open(const char *name, const tfaot_options &chosen) {
  threads = chosen.threads;
  isProfiling = chosen.profile;
  isAuto = std::string_view(name) == "auto";
  return selectDevices(artifact, name, candidates, error) && moveOn(0, Failures());
}

bool Placement::run(size_t signature, const tfaot_tensor *inputs) {
  while (!executor->run(signature, inputs)) {
    if (executor->isInputAtFault() || executor->getDevice().getProperties().isHost)
      return false;
    Failures failures;
    failures.add(getDevice(), error);
    if (!moveOn(isAuto ? current + 1 : candidates.size(), failures))
      return false;
  }
  return true;
}

bool Placement::moveOn(size_t first, Failures failures) {
  for (size_t index = first; index < candidates.size(); ++index) {
    std::unique_ptr<Executor> loaded = load(candidates[index]);
    if (!loaded) {
      failures.add(candidates[index], error);
      continue;
    }
    executor = std::move(loaded);
    current = index;
    const char *name = getDevice().name.data();
    if (!failures.news.empty())
      warnings.append("%srunning on %s instead\n", failures.news.data(), name);
    if (const auto &warning = executor->getDevice().getProperties().warning; !warning.empty())
      warnings.append("%s: %s\n", name, warning.data());
    error.clear();
    return true;
  }
  if (failures.count == 1)
    return error.fail("cannot use %s", failures.all.data());
  return error.fail("no device can run the model:\n  %s", failures.all.data());
}

std::unique_ptr<Executor> Placement::load(const Candidate &candidate) {
  if (!candidate.problem.empty()) {
    error.fail("%s", candidate.problem.data());
    return nullptr;
  }
  std::unique_ptr<Device> device =
      candidate.driver->open(artifact.program, candidate.index, threads, error);
  if (!device)
    return nullptr;
  auto loaded = std::make_unique<Executor>(artifact.program, std::move(device), isProfiling, error);
  if (!(loaded ? loaded->load() : error.outOfMemory()))
    return nullptr;
  return loaded;
}

void Placement::Failures::add(const Candidate &candidate, const Error &reason) {
  all.append("%s%s: %s", count++ ? "\n  " : "", candidate.name.data(), reason.data());
  if (!candidate.isAbsent)
    news.append("cannot use %s: %s\n", candidate.name.data(), reason.data());
}

} // namespace tfaot::runtime
