foreach(folder constants lowering algorithms frontends/tensorflow transforms plan package generate)
  add_subdirectory(${folder})
endforeach()

tfaot_library(tfaot_compiler
  tfaot_dialects tfaot_tensorflow_ops tfaot_tensorflow_media
  tfaot_libtensorflow tfaot_generate)
