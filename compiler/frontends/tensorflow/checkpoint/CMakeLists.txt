find_library(SNAPPY_LIBRARY snappy REQUIRED)

tfaot_library(tfaot_tensorflow_checkpoint tfaot_tensorflow_proto ${SNAPPY_LIBRARY})
