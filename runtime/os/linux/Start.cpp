// What the C library's own start-up files would give an executable.

// The runtime has no static constructors, so __libc_start_main gets no `init` or `fini`. The
// loader's own finalizer arrives in rdx.
asm(R"(
  .text
  .globl _start
  .type _start, @function
_start:
  xor %ebp, %ebp
  mov %rdx, %r9
  pop %rsi
  mov %rsp, %rdx
  and $-16, %rsp
  push %rax
  push %rsp
  xor %r8d, %r8d
  xor %ecx, %ecx
  lea main(%rip), %rdi
  call *__libc_start_main@GOTPCREL(%rip)
  hlt
)");
