#include "runtime/device/opencl/Api.h"

#include "runtime/os/Process.h"

namespace tfaot::runtime::opencl {
namespace {

constexpr const char *libraryName = "libOpenCL.so.1";

template <typename Function>
bool bind(void *library, const char *name, Function *&function, Error &error) {
  function = reinterpret_cast<Function *>(os::findSymbol(library, name));
  return function || error.fail("%s lacks %s; install a newer OpenCL loader", libraryName, name);
}

/// The statuses that a user can do something about.
const char *explain(Status status) {
  switch (status) {
  case -2:
    return ": the device is not available";
  case -4:
  case -5:
    return ": the device is out of memory or other resources";
  case -6:
    return ": the host is out of memory";
  default:
    return "";
  }
}

} // namespace

bool Api::load(Error &error) {
  void *library = os::loadLibrary(libraryName);
  if (!library)
    return error.fail("no OpenCL loader (%s); install your GPU's OpenCL driver",
                      os::libraryError());
  bool isComplete = true;
#define TFAOT_BIND(name, ...) isComplete &= bind(library, #name, name, error);
  TFAOT_OPENCL_FUNCTIONS(TFAOT_BIND)
#undef TFAOT_BIND
  return isComplete;
}

bool check(Status status, const char *action, Error &error) {
  return status == success ||
         error.fail("OpenCL could not %s%s (status %d)", action, explain(status), status);
}

} // namespace tfaot::runtime::opencl
