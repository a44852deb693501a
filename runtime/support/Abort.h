// Where libc++ would throw, it calls this macro instead of a function of its library.

#pragma once

// NOLINTNEXTLINE(bugprone-reserved-identifier): libc++'s name.
#define _LIBCPP_VERBOSE_ABORT(...) __builtin_trap()
