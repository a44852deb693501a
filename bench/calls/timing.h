/* The main program of each client: CLIENT RUNS prints the milliseconds of a call. */

#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { features = 32 };

static float input[features];
static const long shape[] = {1, features};

/* Each returns whether it succeeded. */
static int load(void);
static int call(void);

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

int main(int count, char **words) {
  if (count != 2 || !load() || !call())
    return 1;
  long runs = atol(words[1]);
  double began = milliseconds();
  for (long run = 0; run < runs; ++run)
    if (!call())
      return 1;
  printf("%g\n", (milliseconds() - began) / runs);
}
