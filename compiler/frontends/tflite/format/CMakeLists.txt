find_program(FLATC flatc REQUIRED)
find_library(FLATBUFFERS_LIBRARY libflatbuffers.a REQUIRED)

# The binary schema lets one function turn any table of options into attributes.
set(folder ${PROJECT_BINARY_DIR}/generated/compiler/frontends/tflite/format)
set(generated ${folder}/Schema_generated.h ${folder}/Schema_bfbs_generated.h
  ${folder}/MetadataSchema_generated.h)
add_custom_command(OUTPUT ${generated}
  COMMAND ${FLATC} --cpp --scoped-enums --cpp-std c++17 --binary --schema --bfbs-gen-embed
          --no-warnings -o ${folder} ${CMAKE_CURRENT_SOURCE_DIR}/Schema.fbs
          ${CMAKE_CURRENT_SOURCE_DIR}/MetadataSchema.fbs
  DEPENDS Schema.fbs MetadataSchema.fbs)

tfaot_library(tfaot_tflite_format tfaot_frontend ${FLATBUFFERS_LIBRARY})
target_sources(tfaot_tflite_format PRIVATE ${generated})
