// The little of the eager API that cppflow needs. It keeps its tensors in handles, and asks for
// their shapes with an op.

#include "runtime/tensorflow/Config.h"
#include "runtime/tensorflow/DeviceList.h"
#include "runtime/tensorflow/Tensor.h"

#include <cstring>

using namespace tfaot::runtime;

using TFE_TensorHandle = TF_Tensor;

struct TFE_ContextOptions : HeapObject {};
struct TFE_Context : HeapObject {};

/// It is always a Shape.
struct TFE_Op : HeapObject {
  std::unique_ptr<TF_Tensor> input;
  tfaot_type type = TFAOT_INT32;
};

TF_EXPORT TFE_ContextOptions *TFE_NewContextOptions() { return new TFE_ContextOptions; }
TF_EXPORT void TFE_DeleteContextOptions(TFE_ContextOptions *options) { delete options; }
TF_EXPORT void TFE_DeleteContext(TFE_Context *context) { delete context; }

TF_EXPORT void TFE_ContextOptionsSetConfig(TFE_ContextOptions *, const uint8_t *bytes,
                                           size_t length, TF_Status *status) {
  TF_SessionOptions unused;
  TF_SetConfig(&unused, bytes, length, status);
}

TF_EXPORT TFE_Context *TFE_NewContext(const TFE_ContextOptions *, TF_Status *status) {
  return status->made(new TFE_Context);
}

TF_EXPORT TF_DeviceList *TFE_ContextListDevices(TFE_Context *, TF_Status *status) {
  return status->made(new TF_DeviceList);
}

TF_EXPORT TFE_TensorHandle *TFE_NewTensorHandle(const TF_Tensor *tensor, TF_Status *status) {
  if (tensor)
    return status->made(tensor->share());
  status->fail(tf::Code::InvalidArgument, "the tensor is null");
  return nullptr;
}

TF_EXPORT TFE_TensorHandle *TFE_TensorHandleCopySharingTensor(TFE_TensorHandle *handle,
                                                              TF_Status *status) {
  return TFE_NewTensorHandle(handle, status);
}

TF_EXPORT TF_Tensor *TFE_TensorHandleResolve(TFE_TensorHandle *handle, TF_Status *status) {
  return TFE_NewTensorHandle(handle, status);
}

TF_EXPORT void TFE_DeleteTensorHandle(TFE_TensorHandle *handle) { delete handle; }
TF_EXPORT tfaot_type TFE_TensorHandleDataType(TFE_TensorHandle *handle) { return handle->type; }

TF_EXPORT int TFE_TensorHandleNumDims(TFE_TensorHandle *handle, TF_Status *status) {
  status->succeed();
  return static_cast<int>(handle->shape.size());
}

TF_EXPORT int64_t TFE_TensorHandleNumElements(TFE_TensorHandle *handle, TF_Status *status) {
  status->succeed();
  return handle->elementCount();
}

TF_EXPORT int64_t TFE_TensorHandleDim(TFE_TensorHandle *handle, int axis, TF_Status *status) {
  if (axis >= 0 && axis < TFE_TensorHandleNumDims(handle, status))
    return handle->shape[axis];
  status->fail(tf::Code::InvalidArgument, "the tensor has no axis %d", axis);
  return -1;
}

TF_EXPORT const char *TFE_TensorHandleDeviceName(TFE_TensorHandle *, TF_Status *status) {
  status->succeed();
  return TF_DeviceList::cpuName;
}

TF_EXPORT const char *TFE_TensorHandleBackingDeviceName(TFE_TensorHandle *handle,
                                                        TF_Status *status) {
  return TFE_TensorHandleDeviceName(handle, status);
}

TF_EXPORT TFE_Op *TFE_NewOp(TFE_Context *, const char *kind, TF_Status *status) {
  if (strcmp(kind, "Shape") == 0)
    return status->made(new TFE_Op);
  status->fail(tf::Code::Unimplemented,
               "this library runs only the model that tfaot compiled into it, and not the eager "
               "op %s",
               kind);
  return nullptr;
}

TF_EXPORT void TFE_DeleteOp(TFE_Op *op) { delete op; }

TF_EXPORT void TFE_OpAddInput(TFE_Op *op, TFE_TensorHandle *input, TF_Status *status) {
  if (op)
    op->input.reset(TFE_NewTensorHandle(input, status));
  else
    status->fail(tf::Code::Unimplemented, "the op could not be made");
}

TF_EXPORT void TFE_OpSetAttrType(TFE_Op *op, const char *name, tfaot_type type) {
  if (op && strcmp(name, "out_type") == 0)
    op->type = type;
}

TF_EXPORT void TFE_Execute(TFE_Op *op, TFE_TensorHandle **results, int *count, TF_Status *status) {
  if (!op || !op->input || *count < 1 || (op->type != TFAOT_INT32 && op->type != TFAOT_INT64)) {
    status->fail(tf::Code::Unimplemented, "the only eager op is Shape, with one input and result");
    return;
  }
  const Array<int64_t> &shape = op->input->shape;
  const int64_t rank[] = {static_cast<int64_t>(shape.size())};
  TF_Tensor *result = status->made(TF_Tensor::allocate(op->type, rank));
  if (result && op->type == TFAOT_INT64)
    std::ranges::copy(shape, static_cast<int64_t *>(result->storage->data));
  else if (result)
    std::ranges::copy(shape, static_cast<int32_t *>(result->storage->data));
  *results = result;
  *count = result ? 1 : 0;
}
