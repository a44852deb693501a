#include "runtime/tensorflow/Session.h"

#include "runtime/tensorflow/Request.h"

using namespace tfaot::runtime;

static bool serve(const tf::Request &request, tf::SessionPool &pool, TF_Tensor **results,
                  TF_Status &status) {
  Array<tf::ChosenCall> calls;
  if (!chooseCalls(request, calls, status))
    return false;
  tfaot_session *session = pool.take();
  if (!session)
    return status.fail(tf::Code::FailedPrecondition, "the session has been closed");
  bool succeeded = std::ranges::all_of(calls, [&](const tf::ChosenCall &call) {
    return runCall(request, call, session, results, status);
  });
  pool.giveBack(session);
  return succeeded;
}

TF_Session *TF_NewSession(TF_Graph *graph, const TF_SessionOptions *options, TF_Status *status) {
  if (options->isRemote) {
    status->fail(tf::Code::Unimplemented, "a model that tfaot compiled runs only in this process; "
                                          "leave the session's target empty");
    return nullptr;
  }
  std::unique_ptr<TF_Session> session(status->made(new TF_Session(*graph)));
  return session && session->pool.open(options->config, *status) ? session.release() : nullptr;
}

TF_EXPORT void TF_CloseSession(TF_Session *session, TF_Status *status) {
  session->pool.close();
  status->succeed();
}

TF_EXPORT void TF_DeleteSession(TF_Session *session, TF_Status *status) {
  delete session;
  status->succeed();
}

TF_EXPORT void TF_SessionRun(TF_Session *session, const TF_Buffer * /*options*/,
                             const TF_Output *feeds, TF_Tensor *const *values, int feedCount,
                             const TF_Output *fetches, TF_Tensor **results, int fetchCount,
                             const TF_Operation *const *targets, int targetCount,
                             TF_Buffer * /*metadata*/, TF_Status *status) {
  tf::Request request{tf::counted(feeds, feedCount), values, tf::counted(fetches, fetchCount),
                      tf::counted(targets, targetCount)};
  std::fill_n(results, fetchCount, nullptr);
  if (!serve(request, session->pool, results, *status))
    for (TF_Tensor *&result : tf::counted(results, fetchCount))
      delete std::exchange(result, nullptr);
}
