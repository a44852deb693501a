#include "runtime/tensorflow/Tensor.h"

#include <cstring>

using namespace tfaot::runtime;

/// It is 0 for a type without a fixed size, such as a string.
TF_EXPORT size_t TF_DataTypeSize(int type) {
  enum : int { QInt8 = 11, QUInt8 = 12, QInt32 = 13, QInt16 = 15, QUInt16 = 16 };
  switch (type) {
  case QInt8:
  case QUInt8:
    return 1;
  case QInt16:
  case QUInt16:
    return 2;
  case QInt32:
    return 4;
  default:
    return type > 0 && type <= TFAOT_UINT64 ? elementInfo(static_cast<tfaot_type>(type)).bytes : 0;
  }
}

namespace {

std::optional<size_t> bytesNeeded(tfaot_type type, Shape shape) {
  size_t bytes = 0;
  std::optional<size_t> count = byteSize(TFAOT_UINT8, shape);
  if (!count || __builtin_mul_overflow(*count, TF_DataTypeSize(type), &bytes))
    return std::nullopt;
  return bytes;
}

bool setShape(TF_Tensor &tensor, Shape shape) {
  if (!tensor.shape.resize(shape.size()))
    return false;
  std::ranges::copy(shape, tensor.shape.begin());
  return true;
}

void dropStorage(TF_Tensor::Storage *storage) {
  if (!storage || --storage->users > 0)
    return;
  if (storage->deallocate)
    storage->deallocate(storage->data, storage->bytes, storage->argument);
  delete storage;
}

/// Takes over one use of the storage, even if it fails.
TF_Tensor *tensorOver(TF_Tensor::Storage *storage, tfaot_type type, Shape shape) {
  std::unique_ptr<TF_Tensor> tensor(storage ? new TF_Tensor : nullptr);
  if (!tensor) {
    dropStorage(storage);
    return nullptr;
  }
  tensor->type = type;
  tensor->storage = storage;
  bool fits = bytesNeeded(type, shape).value_or(SIZE_MAX) <= storage->bytes;
  return fits && setShape(*tensor, shape) ? tensor.release() : nullptr;
}

void releaseOwn(void *data, size_t, void *) { os::release(data); }

TF_Tensor::Storage *allocateStorage(size_t bytes) {
  void *data = os::allocate(bytes);
  auto *storage = data ? new TF_Tensor::Storage{{}, data, bytes, releaseOwn} : nullptr;
  if (!storage)
    os::release(data);
  return storage;
}

bool isFullyAligned(const void *data) {
  return reinterpret_cast<uintptr_t>(data) % os::memoryAlignment == 0;
}

} // namespace

TF_Tensor *TF_Tensor::allocate(tfaot_type type, Shape shape) {
  std::optional<size_t> bytes = bytesNeeded(type, shape);
  return bytes ? tensorOver(allocateStorage(*bytes), type, shape) : nullptr;
}

TF_Tensor *TF_Tensor::copyOf(const tfaot_tensor &tensor) {
  TF_Tensor *copy = allocate(tensor.type, shapeOf(tensor));
  if (copy && copy->storage->bytes > 0)
    memcpy(copy->storage->data, tensor.data, copy->storage->bytes);
  return copy;
}

TF_Tensor *TF_Tensor::share() const {
  ++storage->users;
  return tensorOver(storage, type, shape);
}

TF_Tensor::~TF_Tensor() { dropStorage(storage); }

int64_t TF_Tensor::elementCount() const {
  return static_cast<int64_t>(byteSize(TFAOT_UINT8, shape).value_or(0));
}

TF_EXPORT TF_Tensor *TF_AllocateTensor(tfaot_type type, const int64_t *dims, int rank,
                                       size_t bytes) {
  return tensorOver(allocateStorage(bytes), type, tf::counted(dims, rank));
}

TF_EXPORT TF_Tensor *TF_NewTensor(tfaot_type type, const int64_t *dims, int rank, void *data,
                                  size_t bytes, TF_Tensor::Deallocator deallocate, void *argument) {
  // Kernels need no such copy. But TensorFlow makes it, so applications reuse that memory at once.
  bool isCopied = TF_DataTypeSize(type) > 0 && !isFullyAligned(data);
  TF_Tensor::Storage *storage = isCopied
                                    ? allocateStorage(bytes)
                                    : new TF_Tensor::Storage{{}, data, bytes, deallocate, argument};
  if (storage && isCopied)
    memcpy(storage->data, data, bytes);
  if ((!storage || isCopied) && deallocate)
    deallocate(data, bytes, argument);
  return tensorOver(storage, type, tf::counted(dims, rank));
}

TF_EXPORT void TF_DeleteTensor(TF_Tensor *tensor) { delete tensor; }
TF_EXPORT tfaot_type TF_TensorType(const TF_Tensor *tensor) { return tensor->type; }
TF_EXPORT int TF_NumDims(const TF_Tensor *tensor) { return static_cast<int>(tensor->shape.size()); }
TF_EXPORT int64_t TF_Dim(const TF_Tensor *tensor, int axis) { return tensor->shape[axis]; }
TF_EXPORT size_t TF_TensorByteSize(const TF_Tensor *tensor) { return tensor->storage->bytes; }
TF_EXPORT void *TF_TensorData(const TF_Tensor *tensor) { return tensor->storage->data; }
TF_EXPORT int64_t TF_TensorElementCount(const TF_Tensor *tensor) { return tensor->elementCount(); }
TF_EXPORT size_t TF_TensorDefaultAlignment() { return os::memoryAlignment; }

TF_EXPORT bool TF_TensorIsAligned(const TF_Tensor *tensor) {
  return isFullyAligned(tensor->storage->data);
}

TF_EXPORT TF_Tensor *TF_TensorMaybeMove(TF_Tensor *tensor) {
  const TF_Tensor::Storage &storage = *tensor->storage;
  return storage.users == 1 && storage.deallocate == releaseOwn ? tensor : nullptr;
}

/// It has no status, so a shape that the memory cannot hold is ignored.
TF_EXPORT void TF_SetShape(TF_Tensor *tensor, const int64_t *dims, int rank) {
  Shape shape = tf::counted(dims, rank);
  if (bytesNeeded(tensor->type, shape).value_or(SIZE_MAX) <= tensor->storage->bytes)
    setShape(*tensor, shape);
}

TF_EXPORT void TF_TensorBitcastFrom(const TF_Tensor *from, tfaot_type type, TF_Tensor *to,
                                    const int64_t *dims, int rank, TF_Status *status) {
  Shape shape = tf::counted(dims, rank);
  if (!TF_DataTypeSize(type) || bytesNeeded(type, shape) != bytesNeeded(from->type, from->shape)) {
    status->fail(tf::Code::InvalidArgument, "a bitcast must keep the tensor's size in bytes");
  } else if (!setShape(*to, shape)) {
    status->outOfMemory();
  } else {
    ++from->storage->users;
    dropStorage(std::exchange(to->storage, from->storage));
    to->type = type;
    status->succeed();
  }
}
