# How the compiler's libraries are declared. The runtime has rules of its own.

add_library(tfaot_llvm INTERFACE)
target_include_directories(tfaot_llvm SYSTEM INTERFACE
  ${PROJECT_BINARY_DIR}/generated ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
# A timestamp in the precompiled header would defeat ccache.
target_compile_options(tfaot_llvm INTERFACE "SHELL:-Xclang -fno-pch-timestamp")
target_link_libraries(tfaot_llvm INTERFACE MLIR LLVM)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/Empty.cpp CONTENT "")
add_library(tfaot_pch OBJECT ${PROJECT_BINARY_DIR}/generated/Empty.cpp)
target_link_libraries(tfaot_pch PRIVATE tfaot_llvm)
target_precompile_headers(tfaot_pch PRIVATE ${PROJECT_SOURCE_DIR}/cmake/Precompiled.h)

# Gives `target` LLVM, MLIR and the precompiled header.
function(tfaot_use_llvm target)
  target_link_libraries(${target} PUBLIC tfaot_llvm)
  target_precompile_headers(${target} REUSE_FROM tfaot_pch)
endfunction()

# Compiles `ARGN`, which are sources of `target`, in a few units for each folder.
function(tfaot_join target)
  if(NOT TFAOT_JOIN_SOURCES)
    return()
  endif()
  set(files_per_unit 24)
  set(number 0)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    math(EXPR number "${number} + 1")
    math(EXPR unit "${number} / ${files_per_unit}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}${unit})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # It is never built. It tells the linter and editors each file's flags.
  add_library(${target}_apart OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${target}_apart PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  get_target_property(uses_llvm ${target} PRECOMPILE_HEADERS_REUSE_FROM)
  if(uses_llvm)
    tfaot_use_llvm(${target}_apart)
  else()
    target_compile_options(${target}_apart PRIVATE $<TARGET_PROPERTY:${target},COMPILE_OPTIONS>)
    target_compile_definitions(${target}_apart PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  endif()
endfunction()

# Lets `target`, and whatever links it, include the headers of this folder but not of those in it.
function(tfaot_export_headers target scope)
  set(root ${PROJECT_BINARY_DIR}/include/${target})
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR}
             OUTPUT_VARIABLE folder)
  file(REMOVE_RECURSE ${root})
  file(MAKE_DIRECTORY ${root}/${folder})
  file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.h)
  foreach(header ${headers})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${root}/${folder}/${header} SYMBOLIC)
  endforeach()
  target_include_directories(${target} ${scope} ${root})
endfunction()

# tfaot_library(name libraries...): a library of this folder's sources. It sees only the headers of
# what it links, and links only libraries that were declared before it, so there is no cycle.
function(tfaot_library name)
  foreach(library ${ARGN})
    if(library MATCHES "^tfaot_" AND NOT TARGET ${library})
      message(FATAL_ERROR "${name} links ${library}, which is declared after it")
    endif()
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  tfaot_export_headers(${name} PUBLIC)
  tfaot_use_llvm(${name})
  tfaot_join(${name} ${sources})
endfunction()

# tfaot_tablegen(target file.td suffix flag...): generates <folder>/<file><suffix> for `target`.
function(tfaot_tablegen target source suffix)
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE stem)
  cmake_path(REMOVE_EXTENSION stem)
  set(output ${PROJECT_BINARY_DIR}/generated/${stem}${suffix})
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARGN} ${source} --write-if-changed -o ${output}
            -I ${LLVM_INCLUDE_DIRS} -I ${PROJECT_SOURCE_DIR}
    DEPENDS ${source})
  target_sources(${target} PRIVATE ${output})
endfunction()

function(tfaot_enums target source)
  tfaot_tablegen(${target} ${source} Enums.h.inc -gen-enum-decls)
  tfaot_tablegen(${target} ${source} Enums.cpp.inc -gen-enum-defs)
endfunction()

# Generates the classes of the dialect `name`, defined in `source`.
function(tfaot_dialect target source name)
  tfaot_tablegen(${target} ${source} Dialect.h.inc -gen-dialect-decls -dialect=${name})
  tfaot_tablegen(${target} ${source} Dialect.cpp.inc -gen-dialect-defs -dialect=${name})
  tfaot_tablegen(${target} ${source} Types.h.inc -gen-typedef-decls -typedefs-dialect=${name})
  tfaot_tablegen(${target} ${source} Types.cpp.inc -gen-typedef-defs -typedefs-dialect=${name})
  tfaot_tablegen(${target} ${source} Ops.h.inc -gen-op-decls)
  tfaot_tablegen(${target} ${source} Ops.cpp.inc -gen-op-defs)
endfunction()
