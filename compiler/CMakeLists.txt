foreach(folder constants lowering frontends/tensorflow transforms plan package generate)
  add_subdirectory(${folder})
endforeach()

# Nothing refers to a family of ops by name, so the linker would leave it out.
tfaot_library(tfaot_compiler
  tfaot_dialects $<LINK_LIBRARY:WHOLE_ARCHIVE,tfaot_tensorflow_ops> tfaot_tensorflow_media
  tfaot_libtensorflow tfaot_generate)
