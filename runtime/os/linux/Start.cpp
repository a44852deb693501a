// What the C library's own start-up files would give an executable.

#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the ABI's names.
extern "C" {

int runMain(int, char **) asm("main");
[[noreturn]] int __libc_start_main(int (*main)(int, char **), int argc, char **argv, void (*init)(),
                                   void (*fini)(), void (*loaderFini)(), void *stackEnd);

#ifdef __i386__
/// Without it glibc takes the program for one of glibc 2.0, and gives it that version's streams,
/// which a driver that was built since does not expect.
[[gnu::visibility("default")]] extern const int _IO_stdin_used = 0x20001;
#endif

/// The stack starts with argc and the arguments. The runtime has no static constructors.
void tfaot_start(intptr_t *stack, void (*loaderFini)()) {
  __libc_start_main(runMain, static_cast<int>(*stack), reinterpret_cast<char **>(stack + 1),
                    nullptr, nullptr, loaderFini, stack);
}

[[gnu::naked]] void _start() {
#ifdef __x86_64__
  asm("xor %ebp, %ebp; mov %rsp, %rdi; mov %rdx, %rsi; and $-16, %rsp; call tfaot_start");
#elif defined(__i386__)
  asm("xor %ebp, %ebp; mov %esp, %eax; and $-16, %esp; sub $8, %esp; push %edx; push %eax;"
      "call tfaot_start");
#elif defined(__aarch64__)
  asm("mov x29, 0; mov x30, 0; mov x1, x0; mov x0, sp; b tfaot_start");
#else
  asm("mov fp, #0; mov lr, #0; mov r1, r0; mov r0, sp; b tfaot_start");
#endif
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
