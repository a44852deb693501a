// A TensorFlow Lite model, from reading it to the plans.

#include "compiler/frontends/tflite/TfLiteFrontend.h"
#include "test/fuzz/Fuzzer.h"
#include "test/fuzz/PlanModel.h"

#include <random>

using namespace tfaot;
using namespace tfaot::fuzz;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  planModel(tfLiteFrontend(), "model.tflite", asText(data, size));
  return 0;
}

/// Moving bytes breaks a FlatBuffer's offsets, and the verifier then refuses it. So most mutations
/// put a small number in the place of a word: a size, a type, an option or a tensor's index.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  std::minstd_rand random(seed);
  if (size < sizeof(int32_t) || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, room);
  auto number = static_cast<int32_t>(random() % 12) - 1;
  memcpy(data + random() % (size / sizeof(number)) * sizeof(number), &number, sizeof(number));
  return size;
}
