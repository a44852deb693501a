// libstdc++'s headers call this when a check fails. The runtime passes each, but -Oz keeps them.

namespace std { // NOLINT(bugprone-std-namespace-modification)
[[noreturn]] void __throw_out_of_range_fmt(const char *, ...) { __builtin_trap(); }
} // namespace std
