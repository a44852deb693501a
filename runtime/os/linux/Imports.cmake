# All that an artifact may take from glibc, by the library that had it in glibc 2.12. Artifacts are
# linked against stubs made from these lists, so linking reads no file of the machine.

set(glibc_libraries libc.so.6 libpthread.so.0 libdl.so.2 librt.so.1)

set(libc.so.6
  __cxa_atexit __errno_location __libc_start_main access bcmp close fchmod fcntl free getenv getpid
  madvise memchr memcmp memcpy memmove memset open posix_memalign read realpath rename sched_yield
  setenv signal strchr strcmp strerror strlen strrchr strstr syscall unlink write)
set(libpthread.so.0
  pthread_attr_destroy pthread_attr_init pthread_attr_setstacksize pthread_create pthread_join)
set(libdl.so.2 dladdr dlerror dlopen dlsym)
set(librt.so.1 clock_gettime)

# Each architecture's first version of glibc, and what came or changed after that.
set(glibc_x86-64 2.2.5)
set(glibc_aarch64 2.17)
set(glibc_armv7 2.4)
set(glibc_i686 2.0)
foreach(name dlopen pthread_attr_init pthread_attr_setstacksize pthread_create)
  set(glibc_i686_${name} 2.1)
endforeach()
set(glibc_i686___cxa_atexit 2.1.3)
set(glibc_i686_clock_gettime 2.2)
set(glibc_i686_posix_memalign 2.2)
set(glibc_i686_realpath 2.3)

# Makes the stubs for an architecture, and lists them in `files`.
function(tfaot_linux_imports platform architecture triple files)
  foreach(library ${glibc_libraries})
    set(stub ${CMAKE_CURRENT_BINARY_DIR}/files/${platform}.system.${library})
    set(definitions "")
    set(versions "")
    foreach(name ${${library}})
      set(version ${glibc_${architecture}})
      if(DEFINED glibc_${architecture}_${name})
        set(version ${glibc_${architecture}_${name}})
      endif()
      list(APPEND versions "GLIBC_${version} {}")
      string(APPEND definitions ".globl ${name}\n.type ${name}, %function\n${name}: nop\n"
                                ".symver ${name}, ${name}@@GLIBC_${version}\n")
    endforeach()
    list(REMOVE_DUPLICATES versions)
    file(CONFIGURE OUTPUT ${stub}.s CONTENT "@definitions@" @ONLY)
    file(CONFIGURE OUTPUT ${stub}.map CONTENT "@versions@;\n" @ONLY)
    add_custom_command(OUTPUT ${stub}
      COMMAND ${CMAKE_C_COMPILER} --target=${triple} -fuse-ld=lld -shared -nostdlib -s
              -Wl,-soname,${library},--version-script,${stub}.map ${stub}.s -o ${stub}
      DEPENDS ${stub}.s ${stub}.map)
    list(APPEND stubs ${stub})
  endforeach()
  set(${files} ${stubs} PARENT_SCOPE)
endfunction()
