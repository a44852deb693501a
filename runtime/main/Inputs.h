// The tensors that the executable passes to the model.

#pragma once

#include "runtime/main/InputSources.h"

namespace tfaot::runtime {

class Inputs {
public:
  /// Reads their files, or makes them up.
  bool read(const Options &options, const Bindings &bindings, Error &error);
  /// Runs the signature that they were read for.
  bool feed(tfaot_session *session, Error &error) const;

  const Array<tfaot_tensor> &getTensors() const { return tensors; }
  /// The last input that was a picture. It has no size if none was.
  const FedPicture &getPicture() const { return fed; }

private:
  bool readFiles(const Options &options, const Bindings &bindings, Error &error);
  bool readSounds(InputSources &sources, const Ports &inputs, Error &error);

  size_t signature = 0;
  bool areMadeUp = false, hasSound = false;
  FedPicture fed;
  Array<OwnedTensor> owned;
  Array<tfaot_tensor> tensors;
};

} // namespace tfaot::runtime
