foreach(folder proto schema checkpoint files graph boundary libtensorflow ops)
  add_subdirectory(${folder})
endforeach()

tfaot_library(tfaot_tensorflow tfaot_libtensorflow tfaot_lowering)
