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

  bool isMetBy(const manifest::Call &call) const {
    if (tensor.index != noIndex)
      return findOutput(call, tensor).has_value();
    return std::count(call.ends()->begin(), call.ends()->end(), tensor.operation->number) > 0;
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

bool checkFeed(const manifest::Call &call, TF_Output feed, const TF_Tensor &value,
               TF_Status &status) {
  for (const manifest::Endpoint *input : *call.inputs())
    if (isAt(feed, *input))
      return true;
  for (const manifest::Pin *pin : *call.pins())
    if (isAt(feed, *pin->tensor()))
      return holdsPin(value, *pin) ||
             status.fail(Code::InvalidArgument, "'%s' is fed another value; %s without --set %s",
                         spell(feed).data(), recompile, pin->flag()->c_str());
  // TensorFlow too ignores a feed that nothing reads.
  return !call.runs()->Get(feed.operation->number) ||
         status.fail(Code::InvalidArgument, "'%s' is fed, but is no input; %s with --input %s",
                     spell(feed).data(), recompile, spell(feed).data());
}

bool checkCall(const Request &request, const Array<Goal> &goals, const manifest::Call &call,
               TF_Status &status) {
  for (size_t number = 0; number < request.feeds.size(); ++number)
    if (!checkFeed(call, request.feeds[number], *request.values[number], status))
      return false;
  for (const manifest::Endpoint *input : *call.inputs())
    if (!request.findFeed(*input))
      return status.fail(Code::InvalidArgument,
                         "'%s' must be fed; if the application does without it, %s with just the "
                         "--input and --output that it uses",
                         spell(input->operation(), input->index()).data(), recompile);
  // TensorFlow would not make the updates that only the other ends lead to.
  for (uint32_t end : *call.updates())
    if (std::ranges::none_of(goals,
                             [&](Goal goal) { return goal.tensor.operation->number == end; }))
      return status.fail(Code::InvalidArgument,
                         "the run leaves out '%s', which may change variables; %s with just the "
                         "--output that the application uses",
                         spell(end, 0).data(), recompile);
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

/// Of the signatures that meet the first goal, the one that meets most, and then does least.
std::optional<size_t> chooseCall(const Request &request, const Array<Goal> &goals,
                                 TF_Status &status) {
  auto meritOf = [&](size_t signature) {
    const manifest::Call &call = callOf(signature);
    return std::pair(std::ranges::count_if(goals, [&](Goal goal) { return goal.isMetBy(call); }),
                     -static_cast<int64_t>(call.ends()->size()));
  };
  std::optional<size_t> best, nearest;
  for (size_t signature = 0; signature < original().calls()->size(); ++signature) {
    if (!goals[0].isMetBy(callOf(signature)))
      continue;
    std::optional<size_t> &rival =
        checkCall(request, goals, callOf(signature), status) ? best : nearest;
    if (!rival || meritOf(signature) > meritOf(*rival))
      rival = signature;
  }
  if (!best)
    nearest ? checkCall(request, goals, callOf(*nearest), status) : refuseGoal(goals[0], status);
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

bool chooseCalls(const Request &request, Array<size_t> &signatures, TF_Status &status) {
  Array<Goal> goals;
  if (!listGoals(request, goals, status) || !checkOperations(request, goals, status))
    return false;
  bool changesState = false;
  while (!goals.empty()) {
    std::optional<size_t> signature = chooseCall(request, goals, status);
    if (!signature)
      return false;
    const manifest::Call &call = callOf(*signature);
    changesState |= call.changes_state();
    // What both need would be done twice.
    if (changesState && !signatures.empty())
      return status.fail(Code::InvalidArgument,
                         "'%s' was not compiled together with the rest of the run; %s with just "
                         "the --output that the application uses",
                         goals[0].tensor.operation->name, recompile);
    if (!signatures.push(*signature))
      return status.outOfMemory();
    goals.truncate(
        std::remove_if(goals.begin(), goals.end(), [&](Goal goal) { return goal.isMetBy(call); }));
  }
  return status.succeed();
}

} // namespace tfaot::runtime::tf
