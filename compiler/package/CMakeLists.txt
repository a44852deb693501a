tfaot_library(tfaot_package LINK tfaot_schema lldELF lldCommon)
target_include_directories(tfaot_package SYSTEM PRIVATE ${LLD_INCLUDE_DIRS})

get_target_property(archive tfaot_runtime_files ARCHIVE)
get_target_property(stubs tfaot_runtime_files STUBS)
get_target_property(stub_folder tfaot_runtime_files STUB_FOLDER)
add_dependencies(tfaot_package tfaot_runtime_files)
set_source_files_properties(RuntimeFiles.cpp PROPERTIES
  COMPILE_DEFINITIONS "RUNTIME_ARCHIVE=\"${archive}\";STUB_FOLDER=\"${stub_folder}\""
  OBJECT_DEPENDS "${archive};${stubs}"
  SKIP_PRECOMPILE_HEADERS ON)
