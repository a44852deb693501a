// RUN: tfaot-opt %s --lower --simplify --plan-cpu --schedule=target=x86-64-avx512 | FileCheck %s

// A dynamic batch is tested for 1, and then four vectors take two terms in each iteration.
// CHECK:         %[[ONE:.*]] = arith.cmpi eq, %{{.*}}, %c1
// CHECK:         scf.if %[[ONE]]
// CHECK-COUNT-8:   llvm.intr.fmuladd{{.*}} -> vector<16xf32>
// CHECK-NEXT:      scf.yield
graph.signature @main outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 32]
  %w = graph.input "w" float32 shape [32, 192]
  %y = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  graph.yield %y
}
