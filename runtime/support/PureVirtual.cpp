// The one function of the C++ library that abstract classes refer to.

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the ABI's name.
extern "C" void __cxa_pure_virtual() { __builtin_trap(); }
