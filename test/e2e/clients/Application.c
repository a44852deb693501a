/* An application of libtensorflow, which knows nothing of tfaot.
 *
 *   Application (MODEL.pb PREFIX | FOLDER TAG) RUN...
 *
 * A RUN is FEEDS=FETCHES, each a list such as x,split:1,^target. One that starts with @ is then
 * repeated on several threads. Everything that it learns is printed, and errors go to stderr too.
 */

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif

enum { MOST = 8, THREADS = 4, ROUNDS = 200, OPEN_SIZE = 3 };

typedef struct {
  TF_Output feeds[MOST], fetches[MOST];
  TF_Tensor *values[MOST], *results[MOST];
  const TF_Operation *targets[MOST];
  int feedCount, fetchCount, targetCount;
} Run;

static TF_Status *status;
static TF_Graph *graph;
static TF_Session *session;
static int lent;

static int report(const char *call) {
  printf("%s: %d\n", call, (int)TF_GetCode(status));
  if (TF_GetCode(status) != TF_OK)
    fprintf(stderr, "%s: %s\n", call, TF_Message(status));
  return TF_GetCode(status) == TF_OK;
}

static void takeBack(void *data, size_t length, void *block) {
  free(block);
  --lent;
}

static void release(void *data, size_t length) { free(data); }

static void loadFrozen(const char *path, const char *prefix, TF_SessionOptions *options) {
  TF_ImportGraphDefOptions *import = TF_NewImportGraphDefOptions();
  TF_Buffer *buffer = TF_NewBuffer();
  FILE *file = fopen(path, "rb");
  void *bytes = malloc(1 << 22);
  buffer->length = fread(bytes, 1, 1 << 22, file);
  buffer->data = bytes;
  buffer->data_deallocator = release;
  fclose(file);
  TF_ImportGraphDefOptionsSetPrefix(import, prefix);
  TF_GraphImportGraphDef(graph, buffer, import, status);
  if (report("import"))
    session = TF_NewSession(graph, options, status);
  TF_DeleteBuffer(buffer);
  TF_DeleteImportGraphDefOptions(import);
}

static void loadSaved(const char *folder, const char *tag, TF_SessionOptions *options) {
  TF_Buffer *meta = TF_NewBuffer();
  session = TF_LoadSessionFromSavedModel(options, NULL, folder, &tag, 1, graph, meta, status);
  if (report("load")) {
    FILE *file = fopen("meta.pb", "wb");
    fwrite(TF_GetBuffer(meta).data, 1, meta->length, file);
    fclose(file);
  }
  TF_DeleteBuffer(meta);
}

static int describe(const char *role, TF_Output tensor, int64_t *dims) {
  int rank = TF_GraphGetTensorNumDims(graph, tensor, status);
  TF_GraphGetTensorShape(graph, tensor, dims, rank, status);
  printf("%s %s: type %d, shape", role, TF_OperationName(tensor.oper),
         TF_OperationOutputType(tensor));
  for (int axis = 0; axis < rank; ++axis)
    printf(" %d", (int)dims[axis]);
  printf("\n");
  return rank;
}

static void survey(void) {
  TF_Operation *operation;
  for (size_t position = 0; (operation = TF_GraphNextOperation(graph, &position));) {
    TF_Input first = {operation, 0};
    printf("operation %s %s: %d outputs, %d controls, reads %s\n", TF_OperationName(operation),
           TF_OperationOpType(operation), TF_OperationNumOutputs(operation),
           TF_OperationNumControlInputs(operation),
           TF_OperationNumInputs(operation) ? TF_OperationName(TF_OperationInput(first).oper) : "");
  }
  TF_DeviceList *devices = TF_SessionListDevices(session, status);
  for (int index = 0; index < TF_DeviceListCount(devices); ++index)
    printf("device %s %s\n", TF_DeviceListType(devices, index, status),
           TF_DeviceListName(devices, index, status));
  TF_DeleteDeviceList(devices);
}

/* Floats follow a pattern, and other types are zero. Every other one is not aligned to 64 bytes. */
static TF_Tensor *makeUp(TF_Output feed, int number) {
  int64_t dims[MOST];
  int rank = describe("feed", feed, dims);
  TF_DataType type = TF_OperationOutputType(feed);
  size_t count = 1;
  for (int axis = 0; axis < rank; ++axis)
    count *= dims[axis] = dims[axis] < 0 ? OPEN_SIZE : dims[axis];
  char *block = calloc(count + 128, TF_DataTypeSize(type));
  float *data = (float *)(block + 64 - (size_t)block % 64 + number % 2 * 16);
  for (size_t index = 0; index < count && type == TF_FLOAT; ++index)
    data[index] = (float)((index * 7 + number) % 11) / 4 - 1;
  ++lent;
  TF_Tensor *tensor = TF_NewTensor(type, dims, rank < 0 ? 0 : rank, data,
                                   count * TF_DataTypeSize(type), takeBack, block);
  printf("lent: %d\n", lent);
  return tensor;
}

static TF_Output find(char *name) {
  char *colon = strchr(name, ':');
  if (colon)
    *colon = 0;
  return (TF_Output){TF_GraphOperationByName(graph, name), colon ? atoi(colon + 1) : 0};
}

static void parse(char *text, Run *run) {
  char *fetches = strchr(text, '=');
  *fetches++ = 0;
  for (char *name = strtok(text, ","); name; name = strtok(NULL, ","), ++run->feedCount) {
    run->feeds[run->feedCount] = find(name);
    run->values[run->feedCount] = makeUp(run->feeds[run->feedCount], run->feedCount);
  }
  for (char *name = strtok(fetches, ","); name; name = strtok(NULL, ",")) {
    if (*name == '^')
      run->targets[run->targetCount++] = find(name + 1).oper;
    else
      run->fetches[run->fetchCount++] = find(name);
  }
}

static void call(const Run *run, TF_Tensor **results, TF_Status *outcome) {
  TF_SessionRun(session, NULL, run->feeds, run->values, run->feedCount, run->fetches, results,
                run->fetchCount, run->targets, run->targetCount, NULL, outcome);
}

/* It goes through a handle, and asks for the shape with an op, as cppflow does. */
static void show(TF_Tensor *result) {
  TFE_ContextOptions *options = TFE_NewContextOptions();
  TFE_Context *context = TFE_NewContext(options, status);
  TFE_TensorHandle *handle = TFE_NewTensorHandle(result, status), *measured;
  TFE_Op *op = TFE_NewOp(context, "Shape", status);
  int count = 1;
  TFE_OpAddInput(op, handle, status);
  TFE_OpSetAttrType(op, "out_type", TF_INT64);
  TFE_Execute(op, &measured, &count, status);
  TF_Tensor *shape = TFE_TensorHandleResolve(measured, status);
  TF_Tensor *tensor = TFE_TensorHandleResolve(handle, status);
  TFE_DeleteTensorHandle(handle);

  printf("result: type %d, %d bytes, shape", TF_TensorType(tensor), (int)TF_TensorByteSize(tensor));
  for (int axis = 0; axis < TF_Dim(shape, 0); ++axis)
    printf(" %d", (int)((int64_t *)TF_TensorData(shape))[axis]);
  printf("\nvalues");
  for (int index = 0; index < TF_TensorElementCount(tensor); ++index)
    printf(" %.9g", TF_TensorType(tensor) == TF_FLOAT
                        ? ((float *)TF_TensorData(tensor))[index]
                        : (double)((int64_t *)TF_TensorData(tensor))[index]);
  printf("\n");
  TF_DeleteTensor(tensor);
  TF_DeleteTensor(shape);
  TFE_DeleteTensorHandle(measured);
  TFE_DeleteOp(op);
  TFE_DeleteContext(context);
  TFE_DeleteContextOptions(options);
}

static void *repeat(void *first) {
  const Run *run = first;
  TF_Status *own = TF_NewStatus();
  for (int round = 0; round < ROUNDS; ++round) {
    TF_Tensor *results[MOST];
    call(run, results, own);
    for (int index = 0; index < run->fetchCount; ++index) {
      const TF_Tensor *expected = run->results[index];
      if (TF_GetCode(own) != TF_OK || memcmp(TF_TensorData(results[index]), TF_TensorData(expected),
                                             TF_TensorByteSize(expected)))
        exit(3);
      TF_DeleteTensor(results[index]);
    }
  }
  TF_DeleteStatus(own);
  return NULL;
}

static void repeatOnThreads(Run *run) {
#ifdef _WIN32
  HANDLE threads[THREADS];
  for (int index = 0; index < THREADS; ++index)
    threads[index] = CreateThread(NULL, 0, (LPTHREAD_START_ROUTINE)(void *)repeat, run, 0, NULL);
  WaitForMultipleObjects(THREADS, threads, TRUE, INFINITE);
#else
  pthread_t threads[THREADS];
  for (int index = 0; index < THREADS; ++index)
    pthread_create(&threads[index], NULL, repeat, run);
  for (int index = 0; index < THREADS; ++index)
    pthread_join(threads[index], NULL);
#endif
  printf("the threads agree\n");
}

static void perform(char *text) {
  Run run = {0};
  int isRepeated = *text == '@';
  parse(text + isRepeated, &run);
  call(&run, run.results, status);
  if (report("run")) {
    for (int index = 0; index < run.fetchCount; ++index) {
      int64_t dims[MOST];
      describe("fetch", run.fetches[index], dims);
      show(run.results[index]);
    }
    if (isRepeated)
      repeatOnThreads(&run);
  }
  for (int index = 0; index < MOST; ++index) {
    TF_DeleteTensor(run.values[index]);
    TF_DeleteTensor(run.results[index]);
  }
}

static int work(int count, char **words) {
  /* Two threads for an op, and three ops at once. */
  static const unsigned char config[] = {0x10, 2, 0x28, 3};
  TF_SessionOptions *options = TF_NewSessionOptions();
  status = TF_NewStatus();
  graph = TF_NewGraph();
  TF_SetConfig(options, config, sizeof(config) - 1, status);
  report("cut config");
  TF_SetConfig(options, config, sizeof(config), status);
  (strstr(words[1], ".pb") ? loadFrozen : loadSaved)(words[1], words[2], options);
  TF_DeleteSessionOptions(options);
  if (!session)
    return 1;
  survey();
  for (int index = 3; index < count; ++index)
    perform(words[index]);
  TF_DeleteGraph(graph);
  TF_CloseSession(session, status);
  TF_DeleteSession(session, status);
  report("delete");
  printf("lent: %d\n", lent);
  TF_DeleteStatus(status);
  return 0;
}

#ifdef _WIN32
int __getmainargs(int *count, char ***words, char ***environment, int expands, int *settings);

void mainCRTStartup(void) {
  char **words, **environment;
  int count, settings = 0;
  __getmainargs(&count, &words, &environment, 0, &settings);
  exit(work(count, words));
}
#else
int main(int count, char **words) { return work(count, words); }
#endif
