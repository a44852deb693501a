// A graph holds nothing but copies of the model that was compiled in, which the manifest describes.

#pragma once

#include "runtime/os/Lock.h"
#include "runtime/session/Linked.h"
#include "runtime/tensorflow/Api.h"

namespace tfaot::runtime::tf {

struct Copy;

inline const manifest::Original &original() { return *linkedManifest().original(); }

/// Says that the application has another model than this library, and returns false.
bool refuseModel(const char *what, TF_Status &status);

} // namespace tfaot::runtime::tf

struct TF_Operation {
  const tfaot::manifest::Operation &described() const {
    return *tfaot::runtime::tf::original().operations()->Get(number);
  }

  tfaot::runtime::tf::Copy *copy;
  uint32_t number;
  /// With the prefix.
  const char *name;
};

/// One import of the model.
struct tfaot::runtime::tf::Copy : HeapObject {
  /// `name` is without the prefix.
  TF_Operation *find(const char *name);
  TF_Output at(const manifest::Endpoint &tensor) {
    return {&operations[tensor.operation()], static_cast<int>(tensor.index())};
  }

  /// Empty, or with a slash at its end.
  Array<char> prefix;
  Array<char> names;
  Array<TF_Operation> operations;
};

struct TF_Graph : tfaot::runtime::HeapObject {
  /// Returns null after setting the status.
  tfaot::runtime::tf::Copy *addCopy(const char *prefix, TF_Status &status);
  TF_Operation *find(const char *name);
  TF_Operation *at(size_t position);

  /// A graph may be deleted before its sessions, which keep it.
  void keep() { ++users; }
  void drop() {
    if (--users == 0)
      delete this;
  }

private:
  TF_Operation *findLocked(const char *name);

  std::atomic<size_t> users = 1;
  tfaot::runtime::Mutex mutex;
  tfaot::runtime::Array<std::unique_ptr<tfaot::runtime::tf::Copy>> copies;
};
