#include "runtime/session/Executor.h"
#include "runtime/tensorflow/Request.h"

namespace tfaot::runtime::tf {

static std::optional<size_t> findFetched(const ChosenCall &chosen, TF_Output tensor) {
  std::optional<size_t> output = findOutput(*original().calls()->Get(chosen.signature), tensor);
  return output && chosen.fetched[*output] ? output : std::nullopt;
}

/// Outputs of a known size are computed right in the tensor that is returned.
static bool prepareOutputs(const Request &request, const ChosenCall &chosen, TF_Tensor **results,
                           Array<tfaot_memory> &destinations) {
  const manifest::Signature *signature = linkedManifest().signatures()->Get(chosen.signature);
  // A dimension that only another fetch determines is dynamic in the partial program.
  if (signature->partial() && signature->partial()->signature())
    signature = signature->partial()->signature();
  if (!destinations.resize(signature->outputs()->size()))
    return false;
  std::ranges::fill(destinations, tfaot_memory{});
  for (size_t number = 0; number < request.fetches.size(); ++number) {
    std::optional<size_t> output = findFetched(chosen, request.fetches[number]);
    if (!output || results[number] || destinations[*output].data)
      continue;
    tfaot_tensor described = describeTensor(*signature->outputs()->Get(*output));
    if (byteSize(described.type, shapeOf(described)).value_or(0) == 0)
      continue;
    if (results[number] = TF_Tensor::allocate(described.type, shapeOf(described)); !results[number])
      return false;
    destinations[*output] = {results[number]->storage->data, results[number]->storage->bytes};
  }
  return true;
}

bool runCall(const Request &request, const ChosenCall &chosen, tfaot_session *session,
             TF_Tensor **results, TF_Status &status) {
  Array<tfaot_tensor> inputs;
  Array<tfaot_memory> destinations;
  for (const manifest::Endpoint *input : *original().calls()->Get(chosen.signature)->inputs())
    if (const TF_Tensor *fed = request.findFeed(*input);
        !inputs.push(fed ? fed->view() : tfaot_tensor{}))
      return status.outOfMemory();
  if (!prepareOutputs(request, chosen, results, destinations))
    return status.outOfMemory();

  if (tfaot_session_fetch(session, chosen.signature, inputs.data(), inputs.size(),
                          chosen.fetched.data(), chosen.fetched.size(), destinations.data(),
                          destinations.size()) != TFAOT_OK) {
    bool isOutOfMemory = tfaot_session_error_code(session) == TFAOT_ERROR_OUT_OF_MEMORY;
    return status.fail(isOutOfMemory ? Code::ResourceExhausted : Code::InvalidArgument, "%s",
                       tfaot_session_error(session));
  }

  for (size_t number = 0; number < request.fetches.size(); ++number) {
    std::optional<size_t> output = findFetched(chosen, request.fetches[number]);
    if (!output || results[number])
      continue;
    tfaot_tensor tensor;
    tfaot_session_output(session, *output, &tensor);
    if (results[number] = TF_Tensor::copyOf(tensor); !results[number])
      return status.outOfMemory();
  }
  return true;
}

} // namespace tfaot::runtime::tf
