#include "runtime/session/Needs.h"
#include "runtime/tensorflow/Request.h"

#include <cstring>

namespace tfaot::runtime::tf {
namespace {

constexpr const char *recompile = "compile the library again";

/// As tfaot's flags take it.
Text<1024> spell(uint32_t operation, uint32_t index) {
  Text<1024> text;
  text.assign("%s", original().operations()->Get(operation)->name()->c_str());
  if (index > 0)
    text.append(":%u", index);
  return text;
}

Text<1024> spell(TF_Output tensor) { return spell(tensor.operation->number, tensor.index); }

const manifest::Call &callOf(size_t signature) { return *original().calls()->Get(signature); }

/// A fetch, or a target, which has no index.
struct Goal {
  static constexpr int noIndex = -1;

  /// Its place among the fetches of a signature.
  std::optional<size_t> findIn(const manifest::Call &call) const {
    if (tensor.index != noIndex)
      return findOutput(call, tensor);
    for (uint32_t number = 0; number < call.ends()->size(); ++number)
      if (call.ends()->Get(number) == tensor.operation->number)
        return number;
    return std::nullopt;
  }

  TF_Output tensor;
};

bool listGoals(const Request &request, Array<Goal> &goals, TF_Status &status) {
  for (TF_Output fetch : request.fetches)
    if (fetch.index < 0)
      return status.fail(Code::OutOfRange, "a fetch has the index %d", fetch.index);
  if (!goals.reserve(request.fetches.size() + request.targets.size()))
    return status.outOfMemory();
  for (TF_Output fetch : request.fetches)
    (void)goals.push({fetch});
  for (const TF_Operation *target : request.targets)
    (void)goals.push({{const_cast<TF_Operation *>(target), Goal::noIndex}});
  return true;
}

bool checkOperations(const Request &request, const Array<Goal> &goals, TF_Status &status) {
  if (goals.empty())
    return status.fail(Code::InvalidArgument, "a run needs something to fetch, or a target");
  auto check = [&](TF_Output tensor) {
    if (!tensor.operation)
      return status.fail(Code::InvalidArgument, "an operation of the run is null");
    return tensor.operation->copy == goals[0].tensor.operation->copy ||
           status.fail(Code::Unimplemented, "one run cannot span two imports of the graph");
  };
  if (!std::ranges::all_of(goals, check, &Goal::tensor) ||
      !std::ranges::all_of(request.feeds, check))
    return false;
  for (size_t number = 0; number < request.feeds.size(); ++number) {
    TF_Output feed = request.feeds[number];
    if (!request.values[number])
      return status.fail(Code::InvalidArgument, "the tensor for '%s' is null", spell(feed).data());
    for (TF_Output earlier : request.feeds.first(number))
      if (earlier.operation == feed.operation && earlier.index == feed.index)
        return status.fail(Code::InvalidArgument, "'%s' is fed twice", spell(feed).data());
  }
  return true;
}

bool holdsPin(const TF_Tensor &tensor, const manifest::Pin &pin) {
  const auto *data = static_cast<const char *>(tensor.storage->data);
  if (tensor.type != pin.value()->type() ||
      !std::equal(tensor.shape.begin(), tensor.shape.end(), pin.value()->shape()->begin(),
                  pin.value()->shape()->end()))
    return false;
  size_t bytes = pin.element()->size();
  for (int64_t number = 0; number < tensor.elementCount(); ++number)
    if (memcmp(data + number * bytes, pin.element()->data(), bytes) != 0)
      return false;
  return true;
}

const manifest::Pin *findPin(const manifest::Call &call, const auto &isThere) {
  for (const manifest::Pin *pin : *call.pins())
    if (isThere(*pin->tensor()))
      return pin;
  return nullptr;
}

bool hasInput(const manifest::Call &call, const auto &isThere) {
  return std::any_of(call.inputs()->begin(), call.inputs()->end(),
                     [&](const manifest::Endpoint *input) { return isThere(*input); });
}

/// Whether the fetches depend on an operation. Without the memory to tell, it says that they do.
bool dependsOn(const ChosenCall &chosen, uint32_t operation) {
  const manifest::Call &call = callOf(chosen.signature);
  size_t count = original().operations()->size();
  Array<bool> isSeen;
  Array<uint32_t> pending;
  if (!isSeen.resize(count) || !pending.reserve(count))
    return true;
  std::ranges::fill(isSeen, false);
  bool isFound = false;
  auto visit = [&](const manifest::Endpoint &tensor) {
    auto isThere = [&](const manifest::Endpoint &other) {
      return other.operation() == tensor.operation() && other.index() == tensor.index();
    };
    isFound |= tensor.operation() == operation;
    if (!hasInput(call, isThere) && !findPin(call, isThere) &&
        !std::exchange(isSeen[tensor.operation()], true))
      (void)pending.push(tensor.operation());
  };
  for (uint32_t fetch = 0; fetch < chosen.fetched.size(); ++fetch)
    if (chosen.fetched[fetch])
      visit(fetch < call.outputs()->size() ? *call.outputs()->Get(fetch)
                                           : manifest::Endpoint(call.ends()->Get(fetch), 0));
  for (size_t next = 0; next < pending.size() && !isFound; ++next) {
    const manifest::Operation &reached = *original().operations()->Get(pending[next]);
    for (const manifest::Endpoint *input : *reached.inputs())
      visit(*input);
    for (uint32_t control : *reached.controls())
      visit({control, 0});
  }
  return isFound;
}

/// TensorFlow too ignores a feed that the fetches do not depend on.
bool checkFeed(const ChosenCall &chosen, TF_Output feed, const TF_Tensor &value,
               TF_Status &status) {
  const manifest::Call &call = callOf(chosen.signature);
  auto isThere = [&](const manifest::Endpoint &tensor) { return isAt(feed, tensor); };
  uint32_t operation = feed.operation->number;
  if (hasInput(call, isThere))
    return true;
  if (const manifest::Pin *pin = findPin(call, isThere))
    return holdsPin(value, *pin) ||
           status.fail(Code::InvalidArgument, "'%s' is fed another value; %s without --set %s",
                       spell(feed).data(), recompile, pin->flag()->c_str());
  return !call.runs()->Get(operation) || !dependsOn(chosen, operation) ||
         status.fail(Code::InvalidArgument, "'%s' is fed, but is no input; %s with --input %s",
                     spell(feed).data(), recompile, spell(feed).data());
}

/// Fetches those of `goals` that the signature has, and checks that the feeds suit them.
bool tryCall(const Request &request, std::span<const Goal> goals, ChosenCall &chosen,
             TF_Status &status) {
  const manifest::Call &call = callOf(chosen.signature);
  if (!chosen.fetched.resize(call.ends()->size()))
    return status.outOfMemory();
  std::ranges::fill(chosen.fetched, 0);
  for (Goal goal : goals)
    if (std::optional<size_t> fetch = goal.findIn(call))
      chosen.fetched[*fetch] = 1;
  for (size_t number = 0; number < request.feeds.size(); ++number)
    if (!checkFeed(chosen, request.feeds[number], *request.values[number], status))
      return false;
  Needs needs;
  if (!needs.find(*linkedManifest().signatures()->Get(chosen.signature), chosen.fetched.data()))
    return status.outOfMemory();
  for (uint32_t number = 0; number < call.inputs()->size(); ++number)
    if (const manifest::Endpoint &input = *call.inputs()->Get(number);
        needs.hasInput(number) && !request.findFeed(input))
      return status.fail(Code::InvalidArgument,
                         "'%s' must be fed; if the application does without it, %s with just the "
                         "--input that it uses",
                         spell(input.operation(), input.index()).data(), recompile);
  return true;
}

bool refuseGoal(Goal goal, TF_Status &status) {
  const TF_Operation &operation = *goal.tensor.operation;
  Text<1024> name = spell(operation.number, std::max(goal.tensor.index, 0));
  const char *signature = operation.described().signature()->c_str();
  return status.fail(Code::InvalidArgument,
                     "'%s' was not compiled; %s, naming all that the application uses, with %s%s",
                     name.data(), recompile, *signature ? "--signature=" : "--output ",
                     *signature ? signature : name.data());
}

/// Of the signatures that have the first goal and suit the feeds, the one that has most goals.
std::optional<ChosenCall> chooseCall(const Request &request, std::span<const Goal> goals,
                                     TF_Status &status) {
  auto meritOf = [](const ChosenCall &call) { return std::ranges::count(call.fetched, 1); };
  std::optional<ChosenCall> best;
  bool isCompiled = false;
  // In reverse order, so that the status ends up with the first one's error.
  for (size_t signature = original().calls()->size(); signature-- > 0;) {
    if (!goals[0].findIn(callOf(signature)))
      continue;
    isCompiled = true;
    ChosenCall call{signature};
    // Another goal may need a default where this one's input is fed.
    if ((tryCall(request, goals, call, status) || tryCall(request, goals.first(1), call, status)) &&
        (!best || meritOf(call) >= meritOf(*best)))
      best = std::move(call);
  }
  if (!isCompiled)
    refuseGoal(goals[0], status);
  return best;
}

} // namespace

const TF_Tensor *Request::findFeed(const manifest::Endpoint &tensor) const {
  for (size_t number = 0; number < feeds.size(); ++number)
    if (isAt(feeds[number], tensor))
      return values[number];
  return nullptr;
}

std::optional<size_t> findOutput(const manifest::Call &call, TF_Output tensor) {
  for (uint32_t number = 0; number < call.outputs()->size(); ++number)
    if (isAt(tensor, *call.outputs()->Get(number)))
      return number;
  return std::nullopt;
}

bool chooseCalls(const Request &request, Array<ChosenCall> &calls, TF_Status &status) {
  Array<Goal> goals;
  if (!listGoals(request, goals, status) || !checkOperations(request, goals, status))
    return false;
  bool changesState = false;
  while (!goals.empty()) {
    std::optional<ChosenCall> chosen = chooseCall(request, {goals.data(), goals.size()}, status);
    if (!chosen)
      return false;
    const manifest::Call &call = callOf(chosen->signature);
    changesState |= call.changes_state();
    // The work that both signatures need would be done twice.
    if (changesState && !calls.empty())
      return status.fail(Code::InvalidArgument,
                         "'%s' was not compiled together with the rest of the run; %s with just "
                         "the --output that the application uses",
                         goals[0].tensor.operation->name, recompile);
    goals.truncate(std::remove_if(goals.begin(), goals.end(), [&](Goal goal) {
      std::optional<size_t> fetch = goal.findIn(call);
      return fetch && chosen->fetched[*fetch];
    }));
    if (!calls.push(std::move(*chosen)))
      return status.outOfMemory();
  }
  return status.succeed();
}

} // namespace tfaot::runtime::tf
