# Cross-compiles the runtime, and gathers all that artifacts are linked with in one archive, which
# tfaot carries. Its members are named <platform>.<role>.<name>; see compiler/package/RuntimeFiles.h.
# Only headers are taken from the cross packages, so no C++ library is ever linked.

include(os/linux/Imports.cmake)
include(os/windows/Imports.cmake)

find_path(TFAOT_LIBCXX_HEADERS __config_site PATHS /usr/lib/llvm-19/include/c++/v1 /usr/include/c++/v1
          DOC "The headers of libc++, for platforms other than this one")
# The folder that these are in also has this machine's C headers.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cross)
foreach(header flatbuffers/flatbuffers.h stb/stb_image.h vulkan/vulkan_core.h
               vk_video/vulkan_video_codecs_common.h spirv/unified1/spirv.h)
  string(REGEX MATCH "^[^/]+" folder ${header})
  string(TOUPPER TFAOT_${folder}_HEADERS variable)
  find_path(${variable} ${header} REQUIRED)
  file(CREATE_LINK ${${variable}}/${folder} ${CMAKE_CURRENT_BINARY_DIR}/cross/${folder} SYMBOLIC)
endforeach()

# On 32 bits, -Oz would call for more builtins.
set(x86-64_flags -march=x86-64 -Oz -mno-red-zone -mllvm=-enable-machine-outliner=always)
# Relative vtables need no relocations. No C++ object passes between the runtime and its user.
set(x86-64-linux_flags -fno-plt -fno-ident -fexperimental-relative-c++-abi-vtables)
# Windows reaches a handler of crashes by unwinding the stack.
set(x86-64-windows_flags -fasynchronous-unwind-tables -mllvm=-enable-machine-outliner=never)
set(i686_flags -march=pentium4)
set(aarch64_flags -march=armv8-a -mno-outline-atomics -Oz)
# Without NEON, so that it can say that a processor lacks it.
set(armv7_flags -march=armv7-a -mfpu=vfpv3-d16 -marm)
set(cortex-m4_flags -mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -fno-pic)

set(x86-64_builtins builtins/Throws.cpp)
set(i686_builtins builtins/Division.cpp)
set(armv7_builtins builtins/Division.cpp builtins/Conversions.cpp)
set(cortex-m4_builtins ${armv7_builtins})

# The executable's own code is a unit apart. Within the library's, its strings would end up in static
# libraries and DLLs, where the linker cannot drop them.
set(main_unit ${CMAKE_CURRENT_BINARY_DIR}/Executable.cpp)
set(format_sources ${main_sources})
list(FILTER format_sources INCLUDE REGEX "/formats/")
set(other_main_sources ${main_sources})
list(REMOVE_ITEM other_main_sources ${format_sources})
tfaot_join_sources(${main_unit} ${other_main_sources})
# Readers and writers touch each element, so they are optimized for speed. A damaged JPEG file
# overflows the integers of its decoder.
set(formats_unit ${CMAKE_CURRENT_BINARY_DIR}/Formats.cpp)
tfaot_join_sources(${formats_unit} ${format_sources})
set_source_files_properties(${formats_unit} PROPERTIES COMPILE_OPTIONS
                            "-fwrapv;-O2;-mllvm=-enable-machine-outliner=never")
# The functions that only some models call are a unit apart too.
set(library_unit ${CMAKE_CURRENT_BINARY_DIR}/Library.cpp)
tfaot_join_sources(${library_unit} ${library_sources})
set(vulkan_unit ${CMAKE_CURRENT_BINARY_DIR}/Vulkan.cpp)
set(vulkan_sources ${core_sources})
list(FILTER vulkan_sources INCLUDE REGEX "/device/vulkan/")
tfaot_join_sources(${vulkan_unit} ${vulkan_sources})

set(runtime_files "")
set(runtime_targets "")

# An archive of `ARGN`, for the caller's `platform` and with its `flags`.
macro(tfaot_add_archive role)
  set(target ${platform}-${role})
  add_library(${target} STATIC ${ARGN})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${platform}.${role}.archive
                        ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/files)
  target_link_libraries(${target} PRIVATE tfaot_abi)
  target_compile_options(${target} PRIVATE ${runtime_flags} -fno-asynchronous-unwind-tables
                         -fno-unwind-tables ${flags})
  if(NOT "${role}" STREQUAL runtime)
    target_compile_options(${target} PRIVATE -fno-builtin)
  endif()
  list(APPEND runtime_files ${CMAKE_CURRENT_BINARY_DIR}/files/${platform}.${role}.archive.a)
  list(APPEND runtime_targets ${target})
endmacro()

# `headers` is the folder of the C library's, if they are not this machine's.
function(tfaot_add_platform architecture os triple headers)
  set(platform ${architecture}-${os})
  set(flags --target=${triple} ${${architecture}_flags} ${${platform}_flags})
  if(headers)
    if(NOT EXISTS ${headers}/stdlib.h OR NOT TFAOT_LIBCXX_HEADERS)
      message(WARNING "tfaot will not compile for ${platform}, which needs the headers of libc++ "
                      "and ${headers}. Run tools/setup.")
      return()
    endif()
    list(APPEND flags -nostdlibinc -isystem${TFAOT_LIBCXX_HEADERS} -idirafter${headers}
         -isystem${CMAKE_CURRENT_BINARY_DIR}/cross
         -include${CMAKE_CURRENT_SOURCE_DIR}/support/Abort.h)
  endif()

  set(joined ${core_sources})
  list(REMOVE_ITEM joined ${vulkan_sources})
  if(NOT platform STREQUAL x86-64-linux)
    list(FILTER joined EXCLUDE REGEX "/device/hsa/")
  endif()
  if(architecture MATCHES "i686|armv7")
    list(FILTER joined EXCLUDE REGEX "/device/cuda/")
  endif()
  set(apart os/${os}/Start.cpp ${main_unit} ${formats_unit} ${library_unit} ${vulkan_unit}
      support/Inflate.cpp)
  if(architecture MATCHES "^a")
    list(APPEND apart device/cpu/Arm.cpp)
  else()
    list(APPEND joined ${CMAKE_CURRENT_SOURCE_DIR}/device/cpu/X86.cpp)
  endif()

  set(builtins ${${architecture}_builtins})
  if(os STREQUAL linux)
    list(APPEND flags -fPIC)
    list(APPEND joined ${linux_sources})
    tfaot_add_archive(libc ${libc_sources} builtins/Copies.cpp)
  else()
    list(APPEND flags -D_WIN32_WINNT=0x0601 -D__USE_MINGW_ANSI_STDIO=1)
    list(APPEND apart ${windows_sources})
    list(APPEND builtins builtins/Windows.cpp)
  endif()
  tfaot_join_sources(${CMAKE_CURRENT_BINARY_DIR}/${platform}.cpp ${joined})
  tfaot_add_archive(runtime ${CMAKE_CURRENT_BINARY_DIR}/${platform}.cpp ${apart})
  tfaot_join_sources(${CMAKE_CURRENT_BINARY_DIR}/${platform}-tensorflow.cpp ${tensorflow_sources})
  tfaot_add_archive(tensorflow ${CMAKE_CURRENT_BINARY_DIR}/${platform}-tensorflow.cpp)
  if(builtins)
    tfaot_add_archive(builtins ${builtins})
  endif()
  cmake_language(CALL tfaot_${os}_imports ${platform} ${architecture} ${triple} imports)
  list(APPEND runtime_files ${imports})
  return(PROPAGATE runtime_files runtime_targets)
endfunction()

function(tfaot_add_bare_platform architecture triple)
  set(platform ${architecture}-none)
  set(flags --target=${triple} -ffreestanding -nostdlibinc -fPIC ${${architecture}_flags})
  tfaot_add_archive(runtime bare/Bare.cpp)
  tfaot_add_archive(builtins ${${architecture}_builtins} builtins/Copies.cpp)
  return(PROPAGATE runtime_files runtime_targets)
endfunction()

tfaot_add_platform(x86-64 linux x86_64-linux-gnu "")
tfaot_add_platform(i686 linux i686-linux-gnu /usr/i686-linux-gnu/include)
tfaot_add_platform(aarch64 linux aarch64-linux-gnu /usr/aarch64-linux-gnu/include)
tfaot_add_platform(armv7 linux armv7-linux-gnueabihf /usr/arm-linux-gnueabihf/include)
tfaot_add_platform(x86-64 windows x86_64-w64-windows-gnu /usr/share/mingw-w64/include)
tfaot_add_platform(i686 windows i686-w64-windows-gnu /usr/share/mingw-w64/include)
tfaot_add_bare_platform(x86-64 x86_64-none-elf)
tfaot_add_bare_platform(i686 i686-none-elf)
tfaot_add_bare_platform(aarch64 aarch64-none-elf)
tfaot_add_bare_platform(armv7 armv7-none-eabihf)
tfaot_add_bare_platform(cortex-m4 thumbv7em-none-eabihf)

set(bundle ${CMAKE_CURRENT_BINARY_DIR}/files.a)
list(APPEND runtime_files ${CMAKE_CURRENT_SOURCE_DIR}/include/tfaot.h
     ${CMAKE_CURRENT_SOURCE_DIR}/include/tfaot_bare.h)
add_custom_command(OUTPUT ${bundle}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${bundle}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-ar qcSD --format=gnu ${bundle} ${runtime_files}
  DEPENDS ${runtime_files} ${runtime_targets})
add_custom_target(tfaot_runtime_files DEPENDS ${bundle})
set_target_properties(tfaot_runtime_files PROPERTIES BUNDLE ${bundle})
