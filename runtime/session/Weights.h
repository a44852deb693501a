// A program's weights on one device. Sessions whose buffers lie in one memory share a copy.

#pragma once

#include "runtime/device/Device.h"

namespace tfaot::runtime {

class Weights {
public:
  Weights(const tfaot_program &program, Device &device) : program(program), device(device) {}
  Weights(const Weights &) = delete;
  ~Weights();

  bool load(Error &error);
  tfaot_buffer *operator[](size_t segment) const { return buffers[segment]; }

private:
  const Weights *findSharer() const;
  bool upload(Error &error);

  const tfaot_program &program;
  Device &device;
  Array<tfaot_buffer *> buffers;
  /// In the list of those that are on a GPU.
  Weights *next = nullptr;
  bool isListed = false;
};

} // namespace tfaot::runtime
