// The tensors that the executable passes to the model.

#pragma once

#include "runtime/main/Bindings.h"
#include "runtime/main/formats/Images.h"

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
  bool readFile(const NamedFile &name, const Options &options, const Bindings &bindings,
                Error &error);

  size_t signature = 0;
  bool areMadeUp = false;
  FedPicture fed;
  Array<OwnedTensor> owned;
  Array<tfaot_tensor> tensors;
};

} // namespace tfaot::runtime
