#include "runtime/session/Executor.h"

#include "runtime/support/Scanner.h"

#include <cinttypes>
#include <cstring>

namespace tfaot::runtime {
namespace {

bool overlaps(const tfaot_memory &destination, const void *data, size_t bytes) {
  auto start = reinterpret_cast<uintptr_t>(destination.data);
  auto other = reinterpret_cast<uintptr_t>(data);
  return start && other && destination.bytes > 0 && bytes > 0 &&
         (start < other ? other - start < destination.bytes : start - other < bytes);
}

bool checkInput(const tfaot_tensor &given, const tfaot_tensor &wanted, Error &error) {
  if (given.type != wanted.type)
    return error.fail(TFAOT_ERROR_INVALID_INPUT,
                      "input '%s' has type %s, but the model takes %s; convert it first",
                      wanted.name, elementInfo(given.type).name, elementInfo(wanted.type).name);
  auto allows = [](int64_t limit, int64_t dim) { return dim >= 0 && (limit < 0 || dim == limit); };
  if (!std::ranges::equal(shapeOf(wanted), shapeOf(given), allows))
    return error.fail(TFAOT_ERROR_INVALID_INPUT,
                      "input '%s' has shape %s, but the model was compiled for %s; reshape it, or "
                      "compile again with another --input shape",
                      wanted.name, formatShape(shapeOf(given)).data(),
                      formatShape(shapeOf(wanted)).data());
  std::optional<size_t> bytes = byteSize(given.type, shapeOf(given));
  if (!bytes)
    return error.fail(TFAOT_ERROR_INVALID_INPUT,
                      "input '%s' has shape %s, which is too large to address", wanted.name,
                      formatShape(shapeOf(given)).data());
  return *bytes == 0 || given.data ||
         error.fail(TFAOT_ERROR_INVALID_INPUT, "input '%s' has no data", wanted.name);
}

} // namespace

tfaot_tensor describeTensor(const manifest::Tensor &tensor) {
  return {tensor.name()->c_str(), static_cast<tfaot_type>(tensor.type()), tensor.shape()->size(),
          tensor.shape()->data(), nullptr};
}

Executor::Executor(const tfaot_program &program, std::unique_ptr<Device> device, bool isProfiling,
                   Error &error)
    : program(program), manifest(*manifest::GetManifest(program.manifest)),
      device(std::move(device)),
      plan(isHost() ? *manifest.cpu_plan() : *this->device->getProperties().plan),
      isProfiling(isProfiling), error(error), weights(program, *this->device),
      pool(*this->device, error), state(program, *this->device, pool, error) {}

Executor::~Executor() {
  for (tfaot_buffer *segment : arena)
    device->release(segment);
}

bool Executor::load() {
  if (!profiles.resize(plan.kernels()->size()))
    return error.outOfMemory();
  return (!isProfiling || device->startTimers()) && weights.load(error) && allocateArena() &&
         state.reset();
}

/// Signatures run one at a time, so they share the segments.
bool Executor::allocateArena() {
  Array<uint64_t> sizes;
  for (const manifest::Entry *entry : *plan.entries())
    for (uint32_t segment = 0; segment < entry->arena()->size(); ++segment) {
      if (segment == sizes.size() && !sizes.push(0))
        return error.outOfMemory();
      sizes[segment] = std::max(sizes[segment], entry->arena()->Get(segment));
    }
  if (!arena.reserve(sizes.size()))
    return error.outOfMemory();
  return std::ranges::all_of(sizes, [&](uint64_t bytes) {
    tfaot_buffer *buffer = allocateBuffer(*device, bytes, error);
    return buffer && arena.push(buffer);
  });
}

bool Executor::run(const Call &call) {
  callbacks = call.callbacks;
  destinations = call.destinations;
  outputCount = 0;
  pool.startRun();
  if (!chooseProgram(call) || !listInputs(call))
    return false;
  if (!checkInputs() || (destinations && !checkDestinations()) || !bindInputs() ||
      !prepareOutputs(call))
    return false;

  size_t number = partial ? partial->entry() : call.signature;
  tfaot_entry entry = program.entries[plan.entries()->Get(number)->function()];
  bool succeeded =
      device->enter(entry, reinterpret_cast<tfaot_run *>(this)) == 0 && fetchOutputs(call.spills);
  // Waiting after a failure too leaves the device clean for the next run. If a kernel's check
  // failed, it did so first, and is the cause.
  succeeded = synchronize() && succeeded;
  if (succeeded)
    outputCount = signature->outputs()->size();
  else
    state.abandon();
  // Whatever is not staged now is put back, and the rest adopted.
  if (libraryState)
    libraryState->endRun(state);
  state.commit();
  return succeeded;
}

bool Executor::chooseProgram(const Call &call) {
  signature = manifest.signatures()->Get(call.signature);
  if (!needs.find(*signature, call.fetched))
    return error.outOfMemory();
  partial = needs.findPartialProgram();
  if (!partial)
    return true;
  signature = partial->signature();
  return signature ||
         error.fail(TFAOT_ERROR_INVALID_INPUT,
                    "the signature can run only as a whole, since %s; fetch all, or compile it "
                    "with just the outputs that are needed",
                    partial->problem()->c_str());
}

bool Executor::listInputs(const Call &call) {
  const auto &declared = *signature->inputs();
  size_t count = declared.size();
  size_t ranks = 0;
  for (const manifest::Tensor *input : declared)
    ranks += input->shape()->size();
  if (!inputs.resize(count + (partial ? 1 : 0) + (signature->takes_seed() ? 1 : 0)) ||
      !shapes.resize(ranks + 1))
    return error.outOfMemory();
  int64_t *shape = shapes.data();
  for (uint32_t index = 0; index < count; ++index) {
    tfaot_tensor &input = inputs[index];
    if (needs.hasInput(index)) {
      input = call.inputs[index];
      continue;
    }
    input = describeTensor(*declared[index]);
    const int64_t *dims = std::exchange(input.shape, shape);
    for (size_t axis = 0; axis < input.rank; ++axis)
      *shape++ = std::max<int64_t>(dims[axis], 0);
  }
  *shape = static_cast<int64_t>(needs.getFlags().size());
  if (partial)
    inputs[count++] = {nullptr, TFAOT_BOOL, 1, shape, needs.getFlags().data()};
  if (signature->takes_seed())
    inputs[count] = {nullptr, TFAOT_UINT64, 0, nullptr, &call.seed->get()};
  return true;
}

bool Executor::checkInputs() {
  for (uint32_t index = 0; index < signature->inputs()->size(); ++index)
    if (needs.hasInput(index) &&
        !checkInput(inputs[index], describeTensor(*signature->inputs()->Get(index)), error))
      return false;
  return true;
}

bool Executor::checkDestinations() {
  for (uint32_t index = 0; index < signature->outputs()->size(); ++index) {
    tfaot_tensor output = describeTensor(*signature->outputs()->Get(index));
    const tfaot_memory &destination = destinations[index];
    const ElementInfo &element = elementInfo(output.type);
    size_t alignment = element.bytes / (element.kind == ElementKind::Complex ? 2 : 1);
    if (reinterpret_cast<uintptr_t>(destination.data) % std::min(alignment, alignof(double)) != 0)
      return error.fail(TFAOT_ERROR_INVALID_INPUT,
                        "the memory for output '%s' is not aligned to %s", output.name,
                        element.name);
    auto meetsInput = [&](const tfaot_tensor &input) {
      return overlaps(destination, input.data, byteSize(input.type, shapeOf(input)).value_or(0));
    };
    auto meetsDestination = [&](const tfaot_memory &other) {
      return overlaps(destination, other.data, other.bytes);
    };
    if (std::ranges::any_of(inputs, meetsInput) ||
        std::ranges::any_of(destinations, destinations + index, meetsDestination))
      return error.fail(TFAOT_ERROR_INVALID_INPUT,
                        "the memory for output '%s' overlaps an input or another output",
                        output.name);
  }
  return true;
}

void *Executor::findDestination(size_t output, uint64_t bytes) const {
  return destinations && destinations[output].bytes >= bytes ? destinations[output].data : nullptr;
}

bool Executor::bindInputs() {
  if (!inputBuffers.resize(inputs.size()))
    return error.outOfMemory();
  for (size_t index = 0; index < inputBuffers.size(); ++index) {
    const tfaot_tensor &given = inputs[index];
    tfaot_buffer *&buffer = inputBuffers[index];
    if (isHost() && given.data) {
      buffer = asHostBuffer(given.data);
      continue;
    }
    // An input without data is empty or a dummy, whose elements do not affect the fetches.
    size_t bytes = byteSize(given.type, shapeOf(given)).value_or(0);
    buffer = pool.allocate(bytes);
    if (!buffer || (given.data && !device->queueCopyIn(buffer, given.data, bytes)))
      return false;
  }
  return true;
}

bool Executor::prepareOutputs(const Call &call) {
  size_t count = signature->outputs()->size();
  if (!outputs.resize(std::max(count, outputs.size())))
    return error.outOfMemory();
  for (size_t index = 0; index < count; ++index) {
    outputs[index].isFetched = !call.fetched || call.fetched[index];
    if (!outputs[index].shape.resize(signature->outputs()->Get(index)->shape()->size()))
      return error.outOfMemory();
  }
  return true;
}

bool Executor::fetchOutputs(bool spills) {
  for (size_t index = 0; index < signature->outputs()->size(); ++index) {
    Output &output = outputs[index];
    if (!output.isFetched)
      continue;
    tfaot_tensor tensor = getOutput(index);
    std::optional<size_t> bytes = byteSize(tensor.type, shapeOf(tensor));
    if (!bytes)
      return error.fail(TFAOT_ERROR_INVALID_INPUT,
                        "output '%s' would have shape %s, which is too large to address",
                        tensor.name, formatShape(shapeOf(tensor)).data());
    void *to = findDestination(index, *bytes);
    if (!to && !spills && destinations && destinations[index].data)
      return error.fail(TFAOT_ERROR_INVALID_INPUT,
                        "output '%s' has shape %s and takes %zu bytes, but its memory has %zu",
                        tensor.name, formatShape(shapeOf(tensor)).data(), *bytes,
                        destinations[index].bytes);
    if (isHost()) {
      output.data = reinterpret_cast<const char *>(output.buffer) + output.offset;
      if (!to || to == output.data)
        continue;
    } else if (!to) {
      if (!output.copy.resize(*bytes))
        return error.outOfMemory();
      to = output.copy.data();
    }
    output.data = to;
    if (!device->queueCopyOut(to, output.buffer, output.offset, *bytes))
      return false;
  }
  return true;
}

tfaot_tensor Executor::getOutput(size_t output) const {
  tfaot_tensor tensor = describeTensor(*signature->outputs()->Get(output));
  tensor.shape = outputs[output].shape.data();
  tensor.data = outputs[output].data;
  return tensor;
}

bool Executor::forgetRuns() {
  outputCount = 0;
  outputs.clear();
  libraryState.reset();
  std::ranges::fill(profiles, KernelProfile());
  pool.startRun();
  bool isReset = state.isInitial() || state.reset();
  pool.clear();
  return isReset;
}

bool Executor::replaceState(const Array<char> &image) {
  outputCount = 0;
  pool.startRun();
  return state.write(image.data());
}

tfaot_buffer *Executor::allocate(int64_t bytes) {
  if (bytes >= 0)
    return pool.allocate(bytes);
  error.fail(TFAOT_ERROR_INVALID_INPUT,
             "a tensor would be too large to address; use smaller inputs");
  return nullptr;
}

bool Executor::launch(size_t kernel, const int64_t *words, const tfaot_launch_size &size) {
  if (std::ranges::any_of(size.extents, [](int64_t extent) { return extent <= 0; }))
    return true;
  if (!isProfiling)
    return device->launch(kernel, words, size);

  KernelProfile &profile = profiles[kernel];
  if (!device->launchTimed(kernel, words, size, profile.nanoseconds))
    return false;
  profile.work += static_cast<double>(size.work);
  profile.operations += static_cast<double>(size.operations);
  profile.bytes += static_cast<double>(size.bytes);
  ++profile.launches;
  return true;
}

bool Executor::read(tfaot_buffer *buffer, size_t offset, void *to, size_t bytes) {
  // The host still has the inputs, so one that is a size or a trip count costs no wait.
  // For 32-bit pointers, libc++'s `find` would call wmemchr.
  if (auto *input = std::ranges::find_if(inputBuffers, [&](auto *own) { return own == buffer; });
      input != inputBuffers.end()) {
    const auto *data = static_cast<const char *>(inputs[input - inputBuffers.begin()].data);
    if (!data)
      memset(to, 0, bytes);
    else
      memcpy(to, data + offset, bytes);
    return true;
  }
  return device->queueCopyOut(to, buffer, offset, bytes) && synchronize();
}

void Executor::setOutput(size_t index, tfaot_buffer *buffer, size_t offset, const int64_t *dims) {
  Output &output = outputs[index];
  output.buffer = buffer;
  output.offset = offset;
  std::copy_n(dims, output.shape.size(), output.shape.data());
}

void Executor::assign(size_t variable, tfaot_buffer *buffer) {
  int32_t subgraph = partial ? partial->variable_subgraphs()->Get(variable) : -1;
  if (subgraph < 0 || needs.getFlags()[subgraph])
    state.stage(variable, buffer);
}

bool Executor::synchronize() {
  int32_t status = 0;
  if (!device->wait(status))
    return false;
  if (status != 0)
    reportCheck(static_cast<size_t>(status) - 1, {});
  return status == 0;
}

void Executor::failCheck(size_t check, int64_t first, int64_t second) {
  const int64_t values[] = {first, second};
  reportCheck(check, values);
}

/// A kernel reports no values, so those of its message read as "?".
void Executor::reportCheck(size_t check, std::span<const int64_t> values) {
  if (check >= manifest.checks()->size()) {
    error.fail(TFAOT_ERROR_DEVICE, "the device reported check %zu, which this model does not have",
               check);
    return;
  }
  bool isLimit = std::ranges::count(*manifest.device_limit_checks(), check) > 0;
  error.reset(isLimit ? TFAOT_ERROR_DEVICE_LIMIT : TFAOT_ERROR_INVALID_INPUT);
  for (Scanner message(manifest.checks()->Get(check)->c_str()); !message.atEnd();) {
    bool isFirst = message.take("{0}");
    if (!isFirst && !message.take("{1}")) {
      error.append("%c", message.takeCharacter());
    } else if (values.empty()) {
      error.append("?");
    } else {
      error.append("%" PRId64, values[isFirst ? 0 : 1]);
    }
  }
}

} // namespace tfaot::runtime
