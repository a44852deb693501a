// The names of the errors that the simulator returns.

#include "test/simulators/cuda/driver/Driver.h"

namespace {
struct Error {
  CUresult code;
  const char *name, *text;
};
} // namespace

#define ERROR(code, text) {code, #code, text}

static constexpr Error errors[] = {
    ERROR(CUDA_SUCCESS, "no error"),
    ERROR(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    ERROR(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR(CUDA_ERROR_NOT_INITIALIZED, "the driver is not initialized"),
    ERROR(CUDA_ERROR_NO_DEVICE, "no CUDA device"),
    ERROR(CUDA_ERROR_INVALID_DEVICE, "no such device"),
    ERROR(CUDA_ERROR_INVALID_IMAGE, "invalid kernel image"),
    ERROR(CUDA_ERROR_INVALID_CONTEXT, "invalid context"),
    ERROR(CUDA_ERROR_NO_BINARY_FOR_GPU, "the image has no code for this device"),
    ERROR(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "the PTX is too new for this driver"),
    ERROR(CUDA_ERROR_INVALID_HANDLE, "invalid handle"),
    ERROR(CUDA_ERROR_NOT_FOUND, "no such symbol"),
    ERROR(CUDA_ERROR_NOT_READY, "not ready"),
    ERROR(CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context is destroyed"),
    ERROR(CUDA_ERROR_LAUNCH_FAILED, "a launch failed"),
    ERROR(CUDA_ERROR_NOT_SUPPORTED, "not supported"),
};

static CUresult lookUp(CUresult code, const char *Error::*field, const char **result) {
  *result = nullptr;
  for (const Error &error : errors)
    if (error.code == code)
      *result = error.*field;
  return *result ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
  return lookUp(error, &Error::name, pStr);
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
  return lookUp(error, &Error::text, pStr);
}
