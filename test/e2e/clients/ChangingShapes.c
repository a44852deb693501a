// Runs the model `net` a million times, on a number of rows that keeps changing. For each tenth of
// the runs, it prints the most bytes that the heap has held.

#include "net.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { MostRows = 300, Columns = 4, RunsInTenth = 100000 };

int main(void) {
  static float rows[MostRows][Columns];
  tfaot_int64 shape[] = {0, Columns};
  const tfaot_tensor input = {NULL, TFAOT_FLOAT32, 2, shape, rows};
  net_session *session;
  if (net_session_open(NULL, &session) != TFAOT_OK)
    return 1;
  for (int tenth = 0; tenth < 10; ++tenth) {
    size_t most = 0;
    for (int run = 0; run < RunsInTenth; ++run) {
      shape[0] = rand() % MostRows;
      rows[rand() % MostRows][rand() % Columns] = (float)(rand() % 3 - 1);
      if (net_session_run(session, 0, &input, 1) != TFAOT_OK)
        return 1;
      struct mallinfo2 heap = run % 100 == 0 ? mallinfo2() : (struct mallinfo2){0};
      most = heap.uordblks + heap.hblkhd > most ? heap.uordblks + heap.hblkhd : most;
    }
    printf("%zu\n", most);
  }
  net_session_close(session);
}
