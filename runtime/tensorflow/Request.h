// One TF_SessionRun: which of the compiled signatures serve it, and calling them.

#pragma once

#include "runtime/tensorflow/Graph.h"
#include "runtime/tensorflow/Tensor.h"

namespace tfaot::runtime::tf {

struct Request {
  /// The tensor that is fed there, or null.
  const TF_Tensor *findFeed(const manifest::Endpoint &tensor) const;

  std::span<const TF_Output> feeds;
  TF_Tensor *const *values;
  std::span<const TF_Output> fetches;
  std::span<const TF_Operation *const> targets;
};

inline bool isAt(TF_Output tensor, const manifest::Endpoint &endpoint) {
  return tensor.operation->number == endpoint.operation() &&
         static_cast<uint32_t>(tensor.index) == endpoint.index();
}

/// Where that tensor is among the outputs of a signature.
std::optional<size_t> findOutput(const manifest::Call &call, TF_Output tensor);

/// A signature, and a flag for each of its fetches.
struct ChosenCall {
  size_t signature;
  Array<unsigned char> fetched;
};

/// Lists calls that together give what TensorFlow would. Where there are none, the status names the
/// flag that the library should have been compiled with.
bool chooseCalls(const Request &request, Array<ChosenCall> &calls, TF_Status &status);

/// Makes a call, and fills those `results` that it gives and that are still null.
bool runCall(const Request &request, const ChosenCall &chosen, tfaot_session *session,
             TF_Tensor **results, TF_Status &status);

} // namespace tfaot::runtime::tf
