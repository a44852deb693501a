// The tensors that the executable passes to the model.

#pragma once

#include "runtime/main/Bindings.h"
#include "runtime/main/Npy.h"

namespace tfaot::runtime {

class Inputs {
public:
  /// Reads their files, or makes them up.
  bool read(const Bindings &bindings, Error &error);
  /// Runs the signature that they were read for.
  bool feed(tfaot_session *session, Error &error) const;

  const Array<tfaot_tensor> &getTensors() const { return tensors; }

private:
  size_t signature = 0;
  bool areMadeUp = false;
  Array<OwnedTensor> owned;
  Array<tfaot_tensor> tensors;
};

} // namespace tfaot::runtime
