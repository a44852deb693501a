// The part of the C API that needs no session.

#include "runtime/session/Executor.h"
#include "runtime/session/Linked.h"
#include "runtime/session/Needs.h"

using namespace tfaot;
using namespace tfaot::runtime;

namespace {

template <typename T>
const T *elementOrNull(const flatbuffers::Vector<flatbuffers::Offset<T>> *vector, size_t index) {
  return vector && index < vector->size() ? vector->Get(index) : nullptr;
}

const manifest::Signature *findSignature(size_t index) {
  return elementOrNull(linkedManifest().signatures(), index);
}

tfaot_status describe(const manifest::Tensor *found, tfaot_quantization *info) {
  if (!found || !info)
    return TFAOT_MISUSE;
  *info = {found->scale(), found->zero_point()};
  return TFAOT_OK;
}

tfaot_status describe(const manifest::Tensor *found, tfaot_tensor *tensor) {
  if (!found)
    return TFAOT_MISUSE;
  *tensor = describeTensor(*found);
  return TFAOT_OK;
}

int positionIn(const flatbuffers::Vector<uint32_t> *order, size_t index) {
  for (uint32_t position = 0; order && position < order->size(); ++position)
    if (order->Get(position) == index)
      return static_cast<int>(position);
  return -1;
}

} // namespace

void tfaot_describe_model(tfaot_model_info *info) {
  const manifest::Manifest &manifest = linkedManifest();
  *info = {manifest.model()->c_str(),
           manifest.compiler()->c_str(),
           manifest.targets()->size(),
           manifest.signatures()->size(),
           0,
           imageBytes(manifest)};
  for (const manifest::Segment *segment : *manifest.weights())
    info->weight_bytes += segment->size();
}

const char *tfaot_target(size_t target) {
  const flatbuffers::String *name = elementOrNull(linkedManifest().targets(), target);
  return name ? name->c_str() : nullptr;
}

tfaot_status tfaot_describe_signature(size_t signature, tfaot_signature_info *info) {
  const manifest::Signature *found = findSignature(signature);
  if (!found)
    return TFAOT_MISUSE;
  *info = {found->name()->c_str(), found->inputs()->size(), found->outputs()->size()};
  return TFAOT_OK;
}

tfaot_status tfaot_describe_input(size_t signature, size_t input, tfaot_tensor *tensor) {
  const manifest::Signature *found = findSignature(signature);
  return found ? describe(elementOrNull(found->inputs(), input), tensor) : TFAOT_MISUSE;
}

tfaot_status tfaot_describe_output(size_t signature, size_t output, tfaot_tensor *tensor) {
  const manifest::Signature *found = findSignature(signature);
  return found ? describe(elementOrNull(found->outputs(), output), tensor) : TFAOT_MISUSE;
}

tfaot_status tfaot_input_quantization(size_t signature, size_t input, tfaot_quantization *info) {
  const manifest::Signature *found = findSignature(signature);
  return found ? describe(elementOrNull(found->inputs(), input), info) : TFAOT_MISUSE;
}

tfaot_status tfaot_output_quantization(size_t signature, size_t output, tfaot_quantization *info) {
  const manifest::Signature *found = findSignature(signature);
  return found ? describe(elementOrNull(found->outputs(), output), info) : TFAOT_MISUSE;
}

int tfaot_input_position(size_t signature, size_t input) {
  const manifest::Signature *found = findSignature(signature);
  return found ? positionIn(found->input_order(), input) : -1;
}

int tfaot_output_position(size_t signature, size_t output) {
  const manifest::Signature *found = findSignature(signature);
  return found ? positionIn(found->output_order(), output) : -1;
}

const char *tfaot_operation(size_t signature, size_t operation) {
  const manifest::Signature *found = findSignature(signature);
  const flatbuffers::String *name = found ? elementOrNull(found->operations(), operation) : nullptr;
  return name ? name->c_str() : nullptr;
}

tfaot_status tfaot_needed_inputs(size_t signature, const unsigned char *fetched, size_t fetchCount,
                                 unsigned char *needed, size_t inputCount) {
  const manifest::Signature *found = findSignature(signature);
  if (!found || !fetched || fetchCount != countFetches(*found) ||
      inputCount != found->inputs()->size())
    return TFAOT_MISUSE;
  Needs needs;
  if (!needs.find(*found, fetched))
    return TFAOT_FAILED;
  for (size_t input = 0; input < inputCount; ++input)
    needed[input] = needs.hasInput(input);
  return TFAOT_OK;
}

tfaot_status tfaot_describe_variable(size_t variable, tfaot_tensor *tensor) {
  const manifest::State *state = linkedManifest().state();
  return state ? describe(elementOrNull(state->variables(), variable), tensor) : TFAOT_MISUSE;
}

tfaot_status tfaot_list_devices(tfaot_device_visitor visit, void *context) {
  Array<Candidate> candidates;
  if (!listDevices(linkedArtifact(), candidates))
    return TFAOT_FAILED;
  for (const Candidate &candidate : candidates) {
    tfaot_device_info device = {candidate.name.data(), candidate.description.data()};
    if (candidate.problem.empty()) {
      device.passed_over = candidate.passedOver;
      device.binary = candidate.binary.data();
    } else {
      device.problem = candidate.problem.data();
    }
    visit(context, &device);
  }
  return TFAOT_OK;
}
