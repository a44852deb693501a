/* Starts a Cortex-M4, and talks to the host. */

#include "board.h"

#include <stdint.h>

enum { Open = 1, Print = 4, Write = 5, Read = 6, Exit = 0x18 };
enum { Finished = 0x20026, Failed = 0x20023 };

/* From the linker script. */
extern char stackTop[], dataImage[], dataStart[], dataEnd[], zerosEnd[];

int main(void);

static int askHost(int operation, uintptr_t argument) {
  register int result __asm__("r0") = operation;
  register uintptr_t second __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(second) : "memory");
  return result;
}

static int askHostWith(int operation, uintptr_t first, uintptr_t second, uintptr_t third) {
  uintptr_t words[] = {first, second, third};
  return askHost(operation, (uintptr_t)words);
}

int openFile(const char *name, FileMode mode) {
  size_t length = 0;
  while (name[length])
    ++length;
  return askHostWith(Open, (uintptr_t)name, mode, length);
}

bool readFile(int file, void *to, size_t bytes) {
  return askHostWith(Read, file, (uintptr_t)to, bytes) == 0;
}

bool writeFile(int file, const void *from, size_t bytes) {
  return askHostWith(Write, file, (uintptr_t)from, bytes) == 0;
}

void printLine(const char *text) {
  askHost(Print, (uintptr_t)text);
  askHost(Print, (uintptr_t)"\n");
}

static void fault(void) {
  printLine("the processor faulted");
  askHost(Exit, Failed);
}

void reset(void) {
  /* The model needs the floating-point unit, which starts off. */
  volatile uint32_t *coprocessorAccess = (volatile uint32_t *)0xE000ED88;
  *coprocessorAccess |= 0xF << 20;
  __asm__ volatile("dsb; isb");
  for (char *byte = dataStart; byte < zerosEnd; ++byte)
    *byte = byte < dataEnd ? dataImage[byte - dataStart] : 0;
  askHost(Exit, main() == 0 ? Finished : Failed);
}

__attribute__((section(".vectors"), used)) static const struct {
  void *stack;
  void (*handlers[3])(void);
} vectors = {stackTop, {reset, fault, fault}};
