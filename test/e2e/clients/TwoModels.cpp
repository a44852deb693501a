// Feeds the result of the model `first` to the model `second`, and prints what comes out.

#include "first.h"
#include "second.h"

#include <cstdio>

int main() {
  static const float values[FIRST_INPUT0_BYTES / sizeof(float)] = {1, 2, 3};
  first_session *first = nullptr;
  second_session *second = nullptr;
  tfaot_tensor tensor;
  first_describe_input(0, 0, &tensor);
  tensor.data = values;
  bool failed =
      first_session_open(nullptr, &first) || second_session_open(nullptr, &second) ||
      first_session_run(first, 0, &tensor, 1) || first_session_output(first, 0, &tensor) ||
      second_session_run(second, 0, &tensor, 1) || second_session_output(second, 0, &tensor);
  for (size_t place = 0; !failed && place < SECOND_OUTPUT0_BYTES / sizeof(float); ++place)
    std::printf("%.9g\n", static_cast<const float *>(tensor.data)[place]);
  first_session_close(first);
  second_session_close(second);
  return failed ? 1 : 0;
}
