// The rest of TensorFlow's C API, so that any application links. A function that has a status sets
// TF_UNIMPLEMENTED, and the others do nothing. All return zero or null.

#include "runtime/tensorflow/Api.h"

namespace {

/// The parameters before a status matter only for where they put it. Those after it are left out,
/// since the caller removes them. A pointer, a size, an int, an enum and a bool each take a word.
using Word = void *;
using Long = int64_t;
using Pair = TF_Output;

/// Results that are returned in memory, which the caller passes.
struct WhileParameters {
  int count;
  void *conditionGraph, *conditionInputs;
  TF_Output condition;
  void *bodyGraph, *bodyInputs, *bodyOutputs, *name;
};

[[gnu::noinline]] void refuseFunction(const char *name, TF_Status *status) {
  if (status)
    status->fail(TF_Status::Code::Unimplemented,
                 "%s is not implemented: this library runs only the model that tfaot compiled into "
                 "it",
                 name);
}

} // namespace

#define REFUSE_WITH(Result, name, ...)                                                             \
  TF_EXPORT Result name(__VA_ARGS__ __VA_OPT__(, ) TF_Status *status) {                            \
    refuseFunction(#name, status);                                                                 \
    return {};                                                                                     \
  }
#define IGNORE_WITH(Result, name)                                                                  \
  TF_EXPORT Result name() { return {}; }
#define REFUSE(...) REFUSE_WITH(Long, __VA_ARGS__)
#define IGNORE(name) IGNORE_WITH(Long, name)

#include "runtime/tensorflow/Unimplemented.def"
