// An nvcuda.dll with one RTX 3080, which has memory and loads modules, but fails every launch.

#include <stddef.h>
#include <stdint.h>

#define API __attribute__((dllexport)) int

enum { Success = 0, OutOfMemory = 2, InvalidImage = 200, LaunchFailed = 719 };
enum { CapabilityMajor = 75, CapabilityMinor = 76 };

static char memory[1 << 26];
static size_t used;

static int copy(char *to, const char *from, size_t bytes) {
  while (bytes-- > 0)
    *to++ = *from++;
  return Success;
}

static int give(int *to, int value) {
  *to = value;
  return Success;
}

static int allocate(void **to, size_t bytes) {
  if (bytes > sizeof(memory) - used)
    return OutOfMemory;
  *to = memory + used;
  used += bytes;
  return Success;
}

int DllMainCRTStartup(void) { return 1; }

API cuDriverGetVersion(int *version) { return give(version, 12090); }
API cuDeviceGetCount(int *count) { return give(count, 1); }
API cuDeviceGet(int *device, int ordinal) { return give(device, ordinal); }
API cuDeviceGetName(char *name, int room, int device) { return copy(name, NAME, sizeof(NAME)); }
API cuDeviceGetAttribute(int *value, int which, int device) {
  return give(value, which == CapabilityMajor ? 8 : which == CapabilityMinor ? 6 : INT32_MAX);
}
API cuDevicePrimaryCtxRetain(void **context, int device) { return allocate(context, 16); }
API cuModuleLoadDataEx(void **module, const char *image) {
  return image[0] == '/' && image[1] == '/' ? allocate(module, 16) : InvalidImage;
}
API cuModuleGetFunction(void **function) { return allocate(function, 16); }
API cuMemAlloc_v2(void **to, size_t bytes) { return allocate(to, bytes); }
API cuMemAllocHost_v2(void **to, size_t bytes) { return allocate(to, bytes); }
API cuLaunchKernel(void) { return LaunchFailed; }

#define COPIES(name)                                                                               \
  API name(void *to, const void *from, size_t bytes) { return copy(to, from, bytes); }
COPIES(cuMemcpyHtoD_v2)
COPIES(cuMemcpyDtoH_v2)
COPIES(cuMemcpyHtoDAsync_v2)
COPIES(cuMemcpyDtoHAsync_v2)

#define SUCCEEDS(name)                                                                             \
  API name(void) { return Success; }
#ifdef CRASHES
API cuInit(void) { return *(volatile int *)NULL; }
#else
SUCCEEDS(cuInit)
#endif
SUCCEEDS(cuDevicePrimaryCtxRelease)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuMemFree_v2)
SUCCEEDS(cuMemFreeHost)
SUCCEEDS(cuEventCreate)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventElapsedTime)
SUCCEEDS(cuEventDestroy_v2)
