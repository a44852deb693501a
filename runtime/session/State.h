// The variables that calls change, on one device. A change is made whole or not at all: a
// variable's next value is another block of the pool, or runtime/library/Journal.h can undo its
// update.

#pragma once

#include "runtime/abi/Manifest_generated.h"
#include "runtime/session/Pool.h"

namespace tfaot::runtime {

/// The size of the state's image, which is its variables' bytes one after another.
size_t imageBytes(const manifest::Manifest &manifest);

class State {
public:
  State(const tfaot_program &program, Device &device, Pool &pool, Error &error);

  /// Gives the variables the values that they had in the model. It must come first.
  bool reset();
  /// Whether they still have those.
  bool isInitial() const { return !hasChanged; }
  bool read(Array<char> &image) const;
  bool write(const void *image);

  tfaot_buffer *get(size_t variable) const { return variables[variable].current; }
  size_t getBytes(size_t variable) const { return variables[variable].bytes; }
  bool isStaged(size_t variable) const { return variables[variable].next; }
  /// `block` is the pool's or the variable's own, and becomes the variable at the next commit.
  void stage(size_t variable, tfaot_buffer *block) { variables[variable].next = block; }
  void commit();
  /// The pool takes the staged blocks back when the next run starts.
  void abandon();

private:
  struct Variable {
    size_t bytes;
    tfaot_buffer *current = nullptr;
    tfaot_buffer *next = nullptr;
  };

  const tfaot_program &program;
  const manifest::Manifest &manifest;
  Device &device;
  Pool &pool;
  Error &error;
  Array<Variable> variables;
  bool hasChanged = false;
};

} // namespace tfaot::runtime
