// RUN: tfaot-opt %s --lower --simplify --plan-cpu --schedule=target=x86-64-avx512 \
// RUN:   | FileCheck %s --implicit-check-not=gather --implicit-check-not=scatter

// The first pass transposes its results in registers.
// CHECK-COUNT-128: vector.shuffle {{.*}} : vector<16xf32>, vector<16xf32>
graph.signature @main outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 512]
  %n = graph.node "Const"() {dtype = 3 : i32, value = dense<512> : tensor<1xi32>} -> !graph.edge
  %z = graph.node "RFFT"(%x, %n) {Tcomplex = 8 : i32} -> !graph.edge
  %y = graph.node "Real"(%z) {} -> !graph.edge
  graph.yield %y
}
