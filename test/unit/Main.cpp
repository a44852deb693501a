#include <cstdlib>
#include <gtest/gtest.h>

int main(int argc, char **argv) {
  // Tests must neither fill the user's cache of OpenCL programs nor depend on it.
  setenv("TFAOT_CACHE", "off", /*replace=*/1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
