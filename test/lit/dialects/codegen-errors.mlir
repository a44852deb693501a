// RUN: tfaot-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected a power of two}}
// expected-error @below {{failed to parse}}
module attributes {codegen.config = #codegen.cpu_serial<lanes = 3, vectors = 1, loop_lanes = 1>} {}

// -----

// expected-error @below {{expected at least 1}}
// expected-error @below {{failed to parse}}
module attributes {codegen.config = #codegen.cpu_map<lanes = 4, interleave = 0, chunk = 64>} {}

// -----

func.func @computed_buffer(%flag: i1, %a: !llvm.ptr<1>, %b: !llvm.ptr<1>, %offset: index) {
  %either = arith.select %flag, %a, %b : !llvm.ptr<1>
  // expected-error @below {{needs a buffer that is a parameter or an array of shared memory}}
  %0 = codegen.load %either[%offset] align 4 : !llvm.ptr<1> -> f32
  return
}
