find_package(Protobuf REQUIRED GLOBAL)

set(generated ${PROJECT_BINARY_DIR}/generated/compiler/frontends/tensorflow/proto/TensorFlow.pb)
add_custom_command(OUTPUT ${generated}.cc ${generated}.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}/generated
          ${CMAKE_CURRENT_SOURCE_DIR}/TensorFlow.proto
  DEPENDS TensorFlow.proto)

tfaot_library(tfaot_tensorflow_proto tfaot_frontend protobuf::libprotobuf)
target_sources(tfaot_tensorflow_proto PRIVATE ${generated}.cc ${generated}.h)
