// RUN: tfaot-opt %s --lower --simplify --plan-cpu --schedule=target=x86-64-avx512 \
// RUN:   | FileCheck %s -DLANES=16 --check-prefixes=CHECK,WIDE
// RUN: tfaot-opt %s --lower --simplify --plan-cpu --schedule=target=x86-64-avx2 \
// RUN:   | FileCheck %s -DLANES=8 --check-prefixes=CHECK,NARROW

// The inner loop has no branch, and fills most of the registers with accumulators.
// CHECK:           arith.select {{.*}} : !llvm.ptr
// CHECK:           scf.for
// WIDE-COUNT-24:     llvm.intr.fmuladd{{.*}} -> vector<[[LANES]]xf32>
// NARROW-COUNT-12:   llvm.intr.fmuladd{{.*}} -> vector<[[LANES]]xf32>
// CHECK-NOT:         scf.if
// CHECK:             scf.yield
graph.signature @main outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 48, 48, 32]
  %w = graph.input "w" float32 shape [3, 3, 32, 192]
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 2, 2, 1]} -> !graph.edge
  graph.yield %y
}
