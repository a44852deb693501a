#include "runtime/session/State.h"

#include "runtime/support/Tensors.h"

namespace tfaot::runtime {

static size_t bytesOfVariable(const manifest::Tensor &variable) {
  Shape shape(variable.shape()->data(), variable.shape()->size());
  return byteSize(static_cast<tfaot_type>(variable.type()), shape).value_or(0);
}

size_t imageBytes(const manifest::Manifest &manifest) {
  size_t bytes = 0;
  if (manifest.state())
    for (const manifest::Tensor *variable : *manifest.state()->variables())
      bytes += bytesOfVariable(*variable);
  return bytes;
}

State::State(const tfaot_program &program, Device &device, Pool &pool, Error &error)
    : program(program), manifest(*manifest::GetManifest(program.manifest)), device(device),
      pool(pool), error(error) {}

bool State::reset() {
  if (!manifest.state())
    return true;
  const auto &declared = *manifest.state()->variables();
  while (variables.size() < declared.size())
    if (!variables.push({bytesOfVariable(*declared[variables.size()])}))
      return error.outOfMemory();
  if (!write(program.weights + manifest.state()->initial()))
    return false;
  hasChanged = false;
  return true;
}

bool State::read(Array<char> &image) const {
  if (!image.resize(imageBytes(manifest)))
    return error.outOfMemory();
  char *to = image.data();
  for (const Variable &variable : variables) {
    if (!device.copyOut(to, variable.current, 0, variable.bytes))
      return false;
    to += variable.bytes;
  }
  return true;
}

bool State::write(const void *image) {
  const char *from = static_cast<const char *>(image);
  for (Variable &variable : variables) {
    variable.next = pool.allocate(variable.bytes);
    if (!variable.next || !device.copyIn(variable.next, from, variable.bytes)) {
      abandon();
      return false;
    }
    from += variable.bytes;
  }
  commit();
  return true;
}

void State::commit() {
  for (Variable &variable : variables) {
    if (!variable.next)
      continue;
    if (variable.current)
      pool.keep(variable.current, false);
    pool.keep(variable.next, true);
    pool.release(std::exchange(variable.current, std::exchange(variable.next, nullptr)));
    hasChanged = true;
  }
}

void State::abandon() {
  for (Variable &variable : variables)
    variable.next = nullptr;
}

} // namespace tfaot::runtime
