#include "runtime/session/Placement.h"

#include "runtime/device/Starting.h"

namespace tfaot::runtime {

bool Placement::open(const char *name, const tfaot_options &chosen, const Allocator &allocator) {
  resources = {chosen.threads, allocator};
  isProfiling = chosen.profile;
  isAuto = std::string_view(name) == "auto";
  return selection.choose(name, error) && moveOn(Failures());
}

bool Placement::run(const Call &call) {
  while (!executor->run(call)) {
    if (error.getCode() == TFAOT_ERROR_INVALID_INPUT ||
        executor->getDevice().getProperties().isHost)
      return false;
    Failures failures;
    failures.add(current, error);
    if (!isAuto)
      return failures.report(error);
    const State &state = executor->getState();
    Array<char> image;
    if (!state.isInitial() && !state.read(image))
      return error.fail(TFAOT_ERROR_DEVICE,
                        "cannot use %s; the model's state is there, and cannot be moved",
                        failures.all.data());
    if (!moveOn(failures, state.isInitial() ? nullptr : &image))
      return false;
  }
  return true;
}

bool Placement::moveOn(Failures failures, const Array<char> *image) {
  while (const Candidate *candidate = selection.next()) {
    std::unique_ptr<Executor> loaded = load(*candidate);
    if (!loaded || (image && !loaded->replaceState(*image))) {
      failures.add(*candidate, error);
      continue;
    }
    executor = std::move(loaded);
    current = *candidate;
    const char *name = current.name.data();
    if (!failures.warnings.empty())
      warnings.append("%srunning on %s instead\n", failures.warnings.data(), name);
    if (const auto &warning = executor->getDevice().getProperties().warning; !warning.empty())
      warnings.append("%s: %s\n", name, warning.data());
    error.reset();
    return true;
  }
  return failures.report(error);
}

std::unique_ptr<Executor> Placement::load(const Candidate &candidate) {
  Starting starting(candidate.name.data());
  if (!candidate.problem.empty() || starting.problem) {
    error.fail(TFAOT_ERROR_DEVICE, "%s",
               starting.problem ? starting.problem : candidate.problem.data());
    return nullptr;
  }
  std::unique_ptr<Device> device =
      candidate.driver->open(program, candidate.index, resources, error);
  if (!device)
    return nullptr;
  auto loaded = std::make_unique<Executor>(program, std::move(device), isProfiling, error);
  if (!(loaded ? loaded->load() : error.outOfMemory()))
    return nullptr;
  return loaded;
}

void Placement::Failures::add(const Candidate &candidate, const Error &reason) {
  all.append("%s%s: %s", count++ ? "\n  " : "", candidate.name.data(), reason.data());
  if (candidate.isAbsent)
    return;
  if (warnings.empty())
    code = reason.getCode();
  warnings.append("cannot use %s: %s\n", candidate.name.data(), reason.data());
}

bool Placement::Failures::report(Error &error) const {
  // A selection has no candidates only if memory ran out.
  if (count == 0)
    return error.outOfMemory();
  return error.fail(code, count == 1 ? "cannot use %s" : "no device can run the model:\n  %s",
                    all.data());
}

} // namespace tfaot::runtime
