// Most OpenCL drivers, and two of Mesa's for Vulkan, compile with a shared LLVM. TensorFlow exports
// the symbols of another LLVM to the whole process, and the dynamic linker prefers those, so a
// driver would run a mix of the two. The OpenCL loader binds its drivers lazily, which lets that
// happen even if TensorFlow comes later. So they are loaded here first, and bound at once.

#include "runtime/os/Drivers.h"

#include "runtime/os/Folders.h"
#include "runtime/os/Process.h"
#include "runtime/support/Scanner.h"

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

namespace tfaot::runtime::os {
namespace {

/// llvm::raw_ostream::write, which every LLVM has. Its last parameter is a size_t.
constexpr const char *llvmSymbol = sizeof(size_t) == sizeof(uint64_t)
                                       ? "_ZN4llvm11raw_ostream5writeEPKcm"
                                       : "_ZN4llvm11raw_ostream5writeEPKcj";

/// Clover loads these itself, from a folder beside it, and they link LLVM too.
constexpr const char *cloverBackends[] = {"r600", "radeonsi", "swrast"};

/// Empty if no library holds `address`.
const char *libraryOf(const void *address) {
  Dl_info info{};
  return dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

Path besideLibraryOf(const void *address, const char *relative) {
  const char *library = libraryOf(address);
  const char *slash = strrchr(library, '/');
  Path path;
  path.assign("%.*s%s", static_cast<int>(slash ? slash + 1 - library : 0), library, relative);
  return path;
}

bool hasOwnAllocator() {
  return dlsym(RTLD_DEFAULT, "free") != dlsym(dlopen("libc.so.6", RTLD_LAZY), "free");
}

class Isolator {
public:
  /// What does not load here is left to the API's loader, which passes it over.
  void *load(const char *name) {
    if (void *loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD)) {
      hasStarted = true;
      return loaded;
    }
    // Deep binding passes over all of the process's symbols, so it is used only where it must be.
    // If malloc is replaced, a deep-bound driver would free memory into the wrong heap.
    if (!foreignLlvm)
      return dlopen(name, RTLD_NOW);
    if (!hasOwnAllocator())
      return dlopen(name, RTLD_NOW | RTLD_DEEPBIND);
    hasSkipped = true;
    return nullptr;
  }

  bool report(const char *api, Error &error) const {
    return !hasSkipped || hasStarted ||
           error.fail(TFAOT_ERROR_DEVICE,
                      "the %s drivers cannot be kept apart from the LLVM in %s "
                      "while malloc is replaced; open the device before that library "
                      "is loaded, or use the C library's malloc",
                      api, libraryOf(foreignLlvm));
  }

private:
  const void *foreignLlvm = dlsym(RTLD_DEFAULT, llvmSymbol);
  bool hasSkipped = false;
  /// A loader looks for drivers once in a process, so one that it skipped stays unloaded.
  bool hasStarted = false;
};

/// Goes through the same places as ocl-icd and Khronos's loader.
class Preloader : Isolator {
public:
  explicit Preloader(const void *loaderFunction) : loaderFunction(loaderFunction) {}

  bool loadAll(Error &error) {
    Path libraries = environmentVariable("OCL_ICD_FILENAMES");
    for (Scanner list(libraries.data()); !list.atEnd();)
      loadDriver(list.takeField(':'));

    Path vendors = environmentVariable("OCL_ICD_VENDORS");
    Path folder = environmentVariable("OPENCL_VENDOR_PATH");
    if (!vendors.empty()) {
      loadVendors(folder.empty() ? systemFolder : folder.data(), vendors.data());
    } else if (!folder.empty()) {
      loadFolder(folder.data());
      // A loader under a prefix of its own, such as conda's, reads the folder there.
    } else if (!loadFolder(besideLibraryOf(loaderFunction, "../etc/OpenCL/vendors").data())) {
      loadFolder(systemFolder);
    }
    return report("OpenCL", error);
  }

private:
  static constexpr const char *systemFolder = "/etc/OpenCL/vendors";

  /// `vendors` is a folder, an .icd file or a library.
  void loadVendors(const char *folder, const char *vendors) {
    if (std::string_view(vendors).ends_with(".icd")) {
      if (strchr(vendors, '/') || !loadIcd(folder, vendors))
        loadIcd(*vendors == '/' ? "" : ".", vendors);
    } else if (!loadFolder(vendors)) {
      loadDriver(vendors);
    }
  }

  /// Returns whether it names any driver.
  bool loadFolder(const char *folder) {
    bool hasDriver = false;
    for (const FolderEntry &file : listFiles(folder))
      if (std::string_view(file.name.data()).ends_with(".icd"))
        hasDriver |= loadIcd(folder, file.name.data());
    return hasDriver;
  }

  /// The file's first line names a library. Returns whether there is such a file.
  bool loadIcd(const char *folder, const char *name) {
    Path path;
    path.assign("%s/%s", folder, name);
    char text[4096];
    std::optional<size_t> bytes = File::openToRead(path.data()).read(text, sizeof text);
    if (bytes)
      loadDriver(Scanner({text, *bytes}).takeField('\n'));
    return bytes.has_value();
  }

  void loadDriver(std::string_view name) {
    Path path;
    path.assign("%.*s", static_cast<int>(name.size()), name.data());
    void *driver = name.empty() ? nullptr : load(path.data());
    if (!driver || !strstr(path.data(), "libMesaOpenCL"))
      return;
    for (const char *backend : cloverBackends) {
      path = besideLibraryOf(dlsym(driver, "clGetExtensionFunctionAddress"), "gallium-pipe");
      path.append("/pipe_%s.so", backend);
      load(path.data());
    }
  }

  const void *loaderFunction;
};

} // namespace

/// dlopen has no error codes. Its message starts with the path of the file that failed to load, or
/// with the bare name if it found no file.
bool isLibraryPresent(const char *name, const Cause &cause) {
  if (strchr(name, '/'))
    return File::openToRead(name).isOpen();
  return Scanner(cause.data()).takeField(':') != name;
}

bool isolateOpenClDrivers(const void *loaderFunction, Error &error) {
  return Preloader(loaderFunction).loadAll(error);
}

bool isolateVulkanDrivers(Error &error) {
  Isolator isolator;
  for (const char *driver : {"libvulkan_radeon.so", "libvulkan_lvp.so"})
    isolator.load(driver);
  return isolator.report("Vulkan", error);
}

void setDriverDefault(const char *variable, const char *value) {
  setenv(variable, value, /*overwrite=*/0);
}

} // namespace tfaot::runtime::os
