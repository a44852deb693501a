// Branches, waits, barriers and the float mode.

#include "test/simulators/hsa/isa/Wave.h"

namespace tfaot::simulator::hsa {

/// The size of every instruction in this file that has a use for the address after it.
static constexpr int codeWordBytes = 4;

static Opcode withImmediate(Handler run) { return {.run = run, .ignoresOperands = true}; }

template <typename Condition>
static Opcode branchIf(Condition) {
  return withImmediate([](Wave &wave, const Instruction &instruction) {
    if (Condition{}(wave))
      wave.jump(I64(instruction.position) + codeWordBytes * (1 + instruction.immediate));
  });
}

static void addBranches(OpcodeTable &table) {
  table.add("s_branch", branchIf([](Wave &) { return true; }));
  table.add("s_cbranch_scc0", branchIf([](Wave &wave) { return !wave.scc; }));
  table.add("s_cbranch_scc1", branchIf([](Wave &wave) { return wave.scc; }));
  table.add("s_cbranch_vccz", branchIf([](Wave &wave) { return wave.readMask(reg::vcc) == 0; }));
  table.add("s_cbranch_vccnz", branchIf([](Wave &wave) { return wave.readMask(reg::vcc) != 0; }));
  table.add("s_cbranch_execz", branchIf([](Wave &wave) { return wave.exec() == 0; }));
  table.add("s_cbranch_execnz", branchIf([](Wave &wave) { return wave.exec() != 0; }));
}

static void getPc(Wave &wave, const Instruction &instruction) {
  wave.writeScalar(instruction.result(),
                   wave.program.address() + instruction.position + codeWordBytes);
}

static void setPc(Wave &wave, const Instruction &instruction) {
  wave.jump(wave.readScalar<U64>(instruction.source(0)) - wave.program.address());
}

static void waitForCounters(Wave &wave, const Instruction &instruction) {
  if (instruction.vmCount)
    wave.scoreboard.wait(Scoreboard::VectorMemory, *instruction.vmCount);
  if (instruction.lgkmCount) {
    wave.scoreboard.wait(Scoreboard::Local, *instruction.lgkmCount);
    wave.scoreboard.wait(Scoreboard::ScalarMemory, *instruction.lgkmCount);
  }
}

static void setModeField(Wave &wave, const Instruction &instruction) {
  U32 mask = wave.readScalar<U32>(instruction.source(0));
  wave.setMode(mask, wave.readScalar<U32>(instruction.source(1)) << std::countr_zero(mask));
}

template <unsigned Shift>
static void setModeNibble(Wave &wave, const Instruction &instruction) {
  wave.setMode(0xf << Shift, instruction.immediate << Shift);
}

static void end(Wave &wave, const Instruction &) { wave.state = Wave::State::Ended; }

static void barrier(Wave &wave, const Instruction &) {
  if (wave.exec() != wave.populated)
    violation("divergent barrier: only the lanes %#lx of a wave reach it", wave.exec());
  wave.state = Wave::State::AtBarrier;
}

void addControl(OpcodeTable &table) {
  addBranches(table);
  table.add("s_getpc_b64", {getPc});
  table.add("s_setpc_b64", {.run = setPc, .results = 0});
  table.add("s_endpgm", withImmediate(end));
  table.add("s_barrier", withImmediate(barrier));
  table.add("s_trap", withImmediate([](Wave &, const Instruction &) { violation("a trap"); }));
  table.add("s_waitcnt", {.run = waitForCounters, .modifiers = Counters, .results = 0});
  table.add("s_setreg_b32 s_setreg_imm32_b32", {.run = setModeField, .results = 0});
  table.add("s_round_mode", withImmediate(setModeNibble<0>));
  table.add("s_denorm_mode", withImmediate(setModeNibble<4>));
  // These concern timing and caches, of which there are none here.
  table.add("s_nop v_nop s_clause s_inst_prefetch s_setprio s_waitcnt_depctr s_waitcnt_vscnt "
            "buffer_wbinvl1 buffer_wbinvl1_vol buffer_gl0_inv buffer_gl1_inv",
            withImmediate([](Wave &, const Instruction &) {}));
}

} // namespace tfaot::simulator::hsa
