foreach(folder constants lowering algorithms frontends media transforms plan quantize package tune generate)
  add_subdirectory(${folder})
endforeach()

tfaot_library(tfaot_compiler
  tfaot_dialects tfaot_tensorflow tfaot_tensorflow_ops tfaot_tflite tfaot_tflite_ops tfaot_media
  tfaot_quantize tfaot_generate)

add_subdirectory(calibrate)
