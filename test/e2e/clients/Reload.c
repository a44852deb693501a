// Loads, runs and unloads the library argv[1], of the model `net`. After the first round, after 50
// more and after another 1,000, it prints the heap's bytes, the mapped pages and the open files.

#include "net.h"

#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTION(name) ((__typeof__(&(name)))dlsym(library, #name))

static bool loadAndRun(const char *path) {
  static float input[NET_INPUT0_BYTES / sizeof(float)];
  void *library = dlopen(path, RTLD_NOW);
  if (!library)
    return false;
  const tfaot_options options = {.threads = 2};
  net_session *session;
  tfaot_tensor tensor;
  FUNCTION(net_describe_input)(0, 0, &tensor);
  tensor.data = input;
  bool succeeded = FUNCTION(net_session_open)(&options, &session) == TFAOT_OK &&
                   FUNCTION(net_session_run)(session, 0, &tensor, 1) == TFAOT_OK;
  FUNCTION(net_session_close)(session);
  return dlclose(library) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD) && succeeded;
}

static int countEntries(const char *path) {
  DIR *folder = opendir(path);
  int count = 0;
  while (readdir(folder))
    ++count;
  closedir(folder);
  return count;
}

static long countPages(void) {
  char line[100] = "";
  FILE *file = fopen("/proc/self/statm", "r");
  fgets(line, sizeof(line), file);
  fclose(file);
  return strtol(line, NULL, 10);
}

int main(int argc, char **argv) {
  for (int round = 0; round <= 1050; ++round) {
    if (!loadAndRun(argv[1]))
      return 1;
    struct mallinfo2 heap = mallinfo2();
    if (round % 1000 == 50 || round == 0)
      printf("%zu %ld %d\n", heap.uordblks + heap.hblkhd, countPages(),
             countEntries("/proc/self/fd"));
  }
}
