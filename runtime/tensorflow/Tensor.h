#pragma once

#include "runtime/support/Tensors.h"
#include "runtime/tensorflow/Api.h"

#include <atomic>

struct TF_Tensor : tfaot::runtime::HeapObject {
  using Deallocator = void (*)(void *data, size_t bytes, void *argument);

  /// Tensors and eager handles share one until the last is deleted.
  struct Storage : HeapObject {
    void *data;
    size_t bytes;
    Deallocator deallocate;
    void *argument;
    std::atomic<size_t> users = 1;
  };

  /// These return null if there is no room. The type may be one that tfaot lacks.
  static TF_Tensor *allocate(tfaot_type type, tfaot::runtime::Shape shape);
  static TF_Tensor *copyOf(const tfaot_tensor &tensor);
  TF_Tensor *share() const;

  TF_Tensor() = default;
  TF_Tensor(const TF_Tensor &) = delete;
  ~TF_Tensor();

  tfaot_tensor view() const { return {nullptr, type, shape.size(), shape.data(), storage->data}; }
  int64_t elementCount() const;

  tfaot_type type = TFAOT_UNKNOWN_TYPE;
  tfaot::runtime::Array<int64_t> shape;
  Storage *storage = nullptr;
};
