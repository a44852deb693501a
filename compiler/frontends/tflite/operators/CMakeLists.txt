tfaot_library(tfaot_tflite_operators tfaot_ops_common tfaot_quantized tfaot_tflite_format)

# Operators register themselves, as TensorFlow's ops do.
add_library(tfaot_tflite_ops INTERFACE)
target_link_libraries(tfaot_tflite_ops INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,tfaot_tflite_operators>)
