#include "runtime/libc/SystemCall.h"

#include <stdarg.h>
#include <unistd.h>

// The caller leaves 0 on top of its stack, which is how a new thread tells that it is one.
[[gnu::naked]] long tfaot_enter_kernel(const long words[7]) {
#ifdef __x86_64__
  asm(R"(
    push $0; mov (%rdi), %rax; mov 16(%rdi), %rsi; mov 24(%rdi), %rdx; mov 32(%rdi), %r10
    mov 40(%rdi), %r8; mov 48(%rdi), %r9; mov 8(%rdi), %rdi
    syscall
    cmpq $0, (%rsp); jne 1f
    pop %rcx; ret
1:  mov %rsp, %rdi; call *(%rdi))");
#elif defined(__i386__)
  asm(R"(
    mov 4(%esp), %eax; push %ebx; push %esi; push %edi; push %ebp; push $0
    mov 4(%eax), %ebx; mov 8(%eax), %ecx; mov 12(%eax), %edx; mov 16(%eax), %esi
    mov 20(%eax), %edi; mov 24(%eax), %ebp; mov (%eax), %eax
    int $0x80
    cmpl $0, (%esp); jne 1f
    pop %ecx; pop %ebp; pop %edi; pop %esi; pop %ebx; ret
1:  mov %esp, %eax; sub $12, %esp; push %eax; call *(%eax))");
#elif defined(__aarch64__)
  asm(R"(
    str xzr, [sp, -16]!; ldr x8, [x0]; ldp x4, x5, [x0, 40]; ldp x2, x3, [x0, 24]
    ldp x0, x1, [x0, 8]
    svc 0
    ldr x1, [sp]; cbnz x1, 1f
    add sp, sp, 16; ret
1:  mov x0, sp; blr x1)");
#else
  asm(R"(
    mov r3, #0; push {r3, r4, r5, r7}; ldr r7, [r0], #4; ldm r0, {r0-r5}
    svc #0
    ldr r1, [sp]; cmp r1, #0; bne 1f
    pop {r3, r4, r5, r7}; bx lr
1:  mov r0, sp; blx r1)");
#endif
}

int *__errno_location() noexcept {
  static int error;
  return &error;
}

long syscall(long number, ...) noexcept {
  va_list list;
  va_start(list, number);
  auto next = [&] { return va_arg(list, long); };
  long words[] = {next(), next(), next(), next(), next(), next()};
  va_end(list);
  if (number == SYS_futex)
    return tfaot::libc::quietCall(number, words[0], words[1], words[2], words[3]);
  return tfaot::libc::call(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
