# All that an artifact may take from glibc, by the library that had it in glibc 2.12. Artifacts are
# linked against stubs made from these lists, so linking reads no file of the machine.

set(glibc_version GLIBC_2.2.5)
set(glibc_libraries libc.so.6 libm.so.6 libpthread.so.0 libdl.so.2 librt.so.1)

set(libc.so.6
  __errno_location __libc_start_main access bcmp close fchmod fcntl free getenv getpid madvise
  memchr memcmp memcpy memmove memset open posix_memalign read realpath rename sched_yield signal
  strchr strcmp strerror strlen strrchr strstr syscall unlink vsnprintf write)
set(libpthread.so.0
  pthread_attr_destroy pthread_attr_init pthread_attr_setstacksize pthread_create pthread_join)
set(libdl.so.2 dlerror dlopen dlsym)
set(librt.so.1 clock_gettime)

# LLVM calls these where the instruction set has nothing for an operation.
set(libm.so.6)
foreach(name acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor
             fma fmax fmin fmod ldexp log log10 log1p log2 nearbyint pow rint round sin sincos sinh
             sqrt tan tanh trunc)
  list(APPEND libm.so.6 ${name} ${name}f)
endforeach()
