find_library(MINIZIP_LIBRARY libminizip.a REQUIRED)

tfaot_library(tfaot_frontend tfaot_graph ${MINIZIP_LIBRARY} ZLIB::ZLIB)

add_subdirectory(tensorflow)
add_subdirectory(tflite)
