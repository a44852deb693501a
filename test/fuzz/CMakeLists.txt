# The fuzzers, which tools/sanitize runs. Without TFAOT_SANITIZE they only tell the linter their flags.

function(tfaot_fuzzer name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name}-fuzzer EXCLUDE_FROM_ALL ${ARG_SOURCES})
  target_link_libraries(${name}-fuzzer PRIVATE ${ARG_LINK})
  target_link_options(${name}-fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

tfaot_fuzzer(graph SOURCES GraphFuzzer.cpp Mutator.cpp PlanModel.cpp LINK tfaot_compiler)
tfaot_fuzzer(tflite SOURCES TfLiteFuzzer.cpp PlanModel.cpp LINK tfaot_compiler)
tfaot_fuzzer(checkpoint SOURCES CheckpointFuzzer.cpp Mutator.cpp
             LINK tfaot_tensorflow_checkpoint leveldb)
tfaot_fuzzer(artifact SOURCES ArtifactFuzzer.cpp ${PROJECT_SOURCE_DIR}/tools/tfaot/Inspect.cpp
             LINK tfaot_compiler)
tfaot_fuzzer(input SOURCES InputFuzzer.cpp ${PROJECT_SOURCE_DIR}/runtime/tensorflow/Config.cpp
             LINK tfaot_runtime)
# Nothing that it calls needs a model, or the rest of libtensorflow.
target_compile_options(input-fuzzer PRIVATE -ffunction-sections -fno-rtti)
target_link_options(input-fuzzer PRIVATE LINKER:--gc-sections)
foreach(name graph tflite checkpoint artifact)
  tfaot_use_llvm(${name}-fuzzer)
endforeach()
