/* Firmware that feeds a model frame after frame. Here the frames come from the file input.bin, and
 * the results go to output.bin, on the machine that emulates or debugs the board.
 *
 *   tfaot kws.pb --targets=cortex-m4 --os=none --emit=static -o model.a
 *   clang --target=thumbv7em-none-eabihf -mcpu=cortex-m4 -O1 -ffreestanding -nostdlib \
 *     -fuse-ld=lld -I. -T examples/firmware/mps2.ld examples/firmware/main.c \
 *     examples/firmware/board.c model.a -o firmware
 *   qemu-system-arm -M mps2-an386 -nographic -semihosting -kernel firmware */

#include "board.h"
#include "model.h"

static _Alignas(MODEL_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES];
static _Alignas(8) char frame[MODEL_INPUT0_BYTES], result[MODEL_OUTPUT0_BYTES];

int main(void) {
  const void *inputs[MODEL_INPUT_COUNT] = {frame};
  void *outputs[MODEL_OUTPUT_COUNT] = {result};
  int source = openFile("input.bin", ToRead);
  int sink = openFile("output.bin", ToWrite);
  const char *error = source < 0 || sink < 0 ? "cannot open input.bin or output.bin"
                                             : model_init(arena, sizeof(arena));
  while (!error && readFile(source, frame, sizeof(frame))) {
    error = model_invoke(arena, 0, inputs, outputs);
    if (!error && !writeFile(sink, result, sizeof(result)))
      error = "cannot write output.bin";
  }
  if (error)
    printLine(error);
  return error ? 1 : 0;
}
