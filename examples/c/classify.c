/* Draws a square, and asks the model in examples/shapes what it sees.
 *
 *   tfaot examples/shapes/model.pb --emit=static -o libshapes.a
 *   cc examples/c/classify.c -I. libshapes.a -pthread -ldl -o classify */

#include "libshapes.h"

#include <stdio.h>

enum { Size = 32, Colours = 3, Kinds = 4 };

static const char *const names[Kinds] = {"circle", "square", "triangle", "cross"};
static const tfaot_int64 shape[] = {1, Size, Size, Colours};
static float photo[Size][Size][Colours];

static void drawSquare(void) {
  int y, x, colour;
  for (y = 8; y < 24; ++y)
    for (x = 8; x < 24; ++x)
      for (colour = 0; colour < Colours; ++colour)
        photo[y][x][colour] = 0.75f;
}

int main(void) {
  float probabilities[Kinds];
  tfaot_tensor input = {NULL, TFAOT_FLOAT32, 4, shape, photo};
  tfaot_memory output;
  shapes_session *session;
  tfaot_status status;
  int kind;

  drawSquare();
  output.data = probabilities;
  output.bytes = sizeof(probabilities);
  status = shapes_session_open(NULL, &session);
  if (status == TFAOT_OK)
    status = shapes_session_run_into(session, 0, &input, 1, &output, 1);
  if (status != TFAOT_OK)
    fprintf(stderr, "error: %s\n", shapes_session_error(session));
  else
    for (kind = 0; kind < Kinds; ++kind)
      printf("%s %.6f\n", names[kind], probabilities[kind]);
  shapes_session_close(session);
  return (int)status;
}
