#include <cstdlib>
#include <dlfcn.h>
#include <gtest/gtest.h>

int main(int argc, char **argv) {
  // Tests must neither fill the user's cache of OpenCL programs nor depend on it.
  setenv("TFAOT_CACHE", "off", /*replace=*/1);
#if __has_feature(address_sanitizer)
  // With LLVM linked and malloc replaced, the runtime uses only a driver that is already loaded.
  // This LLVM's symbols are versioned, so they cannot mix with those of the driver's.
  dlopen("libpocl.so.2", RTLD_NOW);
#endif
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
