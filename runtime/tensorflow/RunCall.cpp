#include "runtime/tensorflow/Request.h"

#include <cstring>

namespace tfaot::runtime::tf {

/// Outputs of a known size are computed right in the tensor that is returned.
static bool prepareOutputs(const Request &request, size_t signature, TF_Tensor **results,
                           Array<tfaot_memory> &rooms) {
  const manifest::Call &call = *original().calls()->Get(signature);
  if (!rooms.resize(call.outputs()->size()))
    return false;
  std::ranges::fill(rooms, tfaot_memory{});
  for (size_t number = 0; number < request.fetches.size(); ++number) {
    std::optional<size_t> output = findOutput(call, request.fetches[number]);
    if (!output || results[number] || rooms[*output].data)
      continue;
    tfaot_tensor described;
    tfaot_describe_output(signature, *output, &described);
    if (byteSize(described.type, shapeOf(described)).value_or(0) == 0)
      continue;
    if (results[number] = TF_Tensor::allocate(described.type, shapeOf(described)); !results[number])
      return false;
    rooms[*output] = {results[number]->storage->data, results[number]->storage->bytes};
  }
  return true;
}

bool runCall(const Request &request, size_t signature, tfaot_session *session, TF_Tensor **results,
             TF_Status &status) {
  const manifest::Call &call = *original().calls()->Get(signature);
  Array<tfaot_tensor> inputs;
  Array<tfaot_memory> rooms;
  for (const manifest::Endpoint *input : *call.inputs())
    if (!inputs.push(request.findFeed(*input)->view()))
      return status.outOfMemory();
  if (!prepareOutputs(request, signature, results, rooms))
    return status.outOfMemory();

  if (tfaot_session_run_into(session, signature, inputs.data(), inputs.size(), rooms.data(),
                             rooms.size()) != TFAOT_OK) {
    const char *cause = tfaot_session_error(session);
    bool computesMore = call.ends()->size() > request.fetches.size() + request.targets.size();
    return status.fail(
        strstr(cause, "out of memory") ? Code::ResourceExhausted : Code::InvalidArgument, "%s%s",
        cause,
        computesMore ? ". The library also computes outputs that were not fetched; if the cause is "
                       "in those, compile it with just the --output that the application uses"
                     : "");
  }

  for (size_t number = 0; number < request.fetches.size(); ++number) {
    std::optional<size_t> output = findOutput(call, request.fetches[number]);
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
