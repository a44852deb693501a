find_package(Protobuf REQUIRED)
find_library(SNAPPY_LIBRARY snappy REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated/compiler/frontends/tensorflow/TensorFlow.pb)
add_custom_command(OUTPUT ${generated}.cc ${generated}.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}/generated
          ${CMAKE_CURRENT_SOURCE_DIR}/TensorFlow.proto
  DEPENDS TensorFlow.proto)

tfaot_library(tfaot_tensorflow tfaot_graph protobuf::libprotobuf ${SNAPPY_LIBRARY})
target_sources(tfaot_tensorflow PRIVATE ${generated}.cc ${generated}.h)

foreach(folder ops media libtensorflow)
  add_subdirectory(${folder})
endforeach()
