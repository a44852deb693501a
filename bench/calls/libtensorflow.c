/* Calls the graph on its standard input through TensorFlow's C API. */

#include "tensorflow/c/c_api.h"
#include "timing.h"

#include <string.h>

static TF_Status *status;
static TF_Session *session;
static TF_Output feed, fetch;

static int load(void) {
  static char bytes[1 << 16];
  TF_Buffer *file = TF_NewBufferFromString(bytes, fread(bytes, 1, sizeof bytes, stdin));
  TF_Graph *graph = TF_NewGraph();
  status = TF_NewStatus();
  TF_GraphImportGraphDef(graph, file, TF_NewImportGraphDefOptions(), status);
  if (TF_GetCode(status) != TF_OK)
    return 0;
  feed.oper = TF_GraphOperationByName(graph, "in0");
  fetch.oper = TF_GraphOperationByName(graph, "out0");
  session = TF_NewSession(graph, TF_NewSessionOptions(), status);
  return TF_GetCode(status) == TF_OK;
}

static int call(void) {
  TF_Tensor *tensor = TF_AllocateTensor(TF_FLOAT, shape, 2, sizeof input), *output = NULL;
  memcpy(TF_TensorData(tensor), input, sizeof input);
  TF_SessionRun(session, NULL, &feed, &tensor, 1, &fetch, &output, 1, NULL, 0, NULL, status);
  TF_DeleteTensor(tensor);
  TF_DeleteTensor(output);
  return TF_GetCode(status) == TF_OK;
}
