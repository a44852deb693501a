// What LLVM's code for Windows calls, and a compiler's own library would have.

extern "C" {

/// `main` calls this to run the static constructors, of which there are none.
void __main() {}

// A stack grows only by its guard page, so a large frame first touches each of its pages in turn.
#ifdef __x86_64__

/// The size is in rax, and no register may change.
[[gnu::naked]] void ___chkstk_ms() {
  asm(R"(
    push %rcx; push %rax; lea 24(%rsp), %rcx
1:  cmp $4096, %rax; jb 2f
    sub $4096, %rcx; test %rcx, (%rcx); sub $4096, %rax; jmp 1b
2:  sub %rax, %rcx; test %rcx, (%rcx)
    pop %rax; pop %rcx; ret)");
}

#else

/// The size is in eax, and this one moves the stack pointer too.
[[gnu::naked]] void _alloca() {
  asm(R"(
    push %ecx; lea 8(%esp), %ecx
1:  cmp $4096, %eax; jb 2f
    sub $4096, %ecx; test %ecx, (%ecx); sub $4096, %eax; jmp 1b
2:  sub %eax, %ecx; test %ecx, (%ecx)
    mov %esp, %eax; mov %ecx, %esp; mov (%eax), %ecx; push 4(%eax); ret)");
}

#endif
}
