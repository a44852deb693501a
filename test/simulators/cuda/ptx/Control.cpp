// Branches and barriers.

#include "test/simulators/common/Violation.h"
#include "test/simulators/cuda/ptx/Instruction.h"

namespace tfaot::simulator::ptx {

void emitJump(Instruction &in, uint32_t label) {
  in.take(".uni");
  in.emit([](Warp &warp, const Step &step, Mask mask) { warp.jump(mask, step.immediate); }, {},
          label);
}

static void jumpIfEqual(Warp &warp, const Step &step, Mask mask) {
  Mask equal = 0;
  forEachLane(mask, [&](unsigned lane) {
    equal |= Mask{fromLane<uint32_t>(warp[step.rows[0]][lane]) == warp[step.rows[1]][lane]} << lane;
  });
  if (equal)
    warp.jump(equal, step.immediate);
}

void emitIndexedJump(Instruction &in, Row index, std::span<const uint32_t> labels) {
  in.requireOneOf({".idx"});
  in.take(".uni");
  for (size_t i = 0; i < labels.size(); ++i)
    in.emit(jumpIfEqual, {index, in.constant(i)}, labels[i]);
  in.emit([](Warp &, const Step &, Mask) { violation("the index is past the branch table"); });
}

static void decodeBarrier(Instruction &in) {
  in.take(".cta");
  in.take(".aligned");
  in.requireOneOf({".sync"});
  // All threads must meet at one instruction, so the barrier's number makes no difference.
  in.scalars(1);
  in.emit([](Warp &warp, const Step &, Mask mask) { warp.wait(mask); });
}

static void decodeExit(Instruction &in) {
  in.emit([](Warp &warp, const Step &, Mask mask) { warp.end(mask); });
}

static void decodeTrap(Instruction &in) {
  in.emit([](Warp &, const Step &, Mask) { violation("the kernel traps"); });
}

Decoders controlDecoders() {
  return {{"bar", decodeBarrier},
          {"barrier", decodeBarrier},
          {"exit", decodeExit},
          {"trap", decodeTrap}};
}

} // namespace tfaot::simulator::ptx
