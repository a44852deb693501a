#include "runtime/session/Weights.h"

#include "runtime/abi/Manifest_generated.h"
#include "runtime/os/Lock.h"
#include "runtime/session/Pool.h"

#include <tuple>

namespace tfaot::runtime {
namespace {

constinit Weights *firstOnGpu = nullptr;
/// It is held during an upload, so that sessions that open together make only one.
constinit Mutex listMutex;

} // namespace

Weights::~Weights() {
  if (device.getProperties().isHost)
    return;
  Lock lock(listMutex);
  if (isListed) {
    Weights **link = &firstOnGpu;
    while (*link != this)
      link = &(*link)->next;
    *link = next;
    if (findSharer())
      return;
  }
  for (tfaot_buffer *buffer : buffers)
    device.release(buffer);
}

bool Weights::load(Error &error) {
  const auto &segments = *manifest::GetManifest(program.manifest)->weights();
  if (!buffers.reserve(segments.size()))
    return error.outOfMemory();
  if (device.getProperties().isHost) {
    for (const manifest::Segment *segment : segments)
      std::ignore = buffers.push(asHostBuffer(program.weights + segment->offset()));
    return true;
  }

  Lock lock(listMutex);
  if (const Weights *sharer = findSharer())
    for (tfaot_buffer *buffer : sharer->buffers)
      std::ignore = buffers.push(buffer);
  else if (!upload(error))
    return false;
  next = std::exchange(firstOnGpu, this);
  isListed = true;
  return true;
}

const Weights *Weights::findSharer() const {
  uint64_t memory = device.getProperties().memory;
  for (const Weights *other = firstOnGpu; other && memory; other = other->next)
    if (other->device.getProperties().memory == memory && &other->program == &program)
      return other;
  return nullptr;
}

bool Weights::upload(Error &error) {
  for (const manifest::Segment *segment : *manifest::GetManifest(program.manifest)->weights()) {
    tfaot_buffer *buffer = allocateBuffer(device, segment->size(), error);
    if (!buffer || !buffers.push(buffer) ||
        !device.copyIn(buffer, program.weights + segment->offset(), segment->size()))
      return false;
  }
  return true;
}

} // namespace tfaot::runtime
