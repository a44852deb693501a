// libstdc++'s headers call this when a check fails. The runtime passes each, but -Oz keeps them.

[[noreturn]] void throwOutOfRange() asm("_ZSt24__throw_out_of_range_fmtPKcz");
void throwOutOfRange() { __builtin_trap(); }
