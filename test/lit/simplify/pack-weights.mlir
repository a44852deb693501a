// RUN: tfaot-opt %s --split-input-file --lower --pack-weights | FileCheck %s

// CHECK-LABEL: func.func @constant_factor
// CHECK:         prim.map {{.*}} -> tensor<1x1x2x16xf32>
// CHECK:         prim.contract {{.*}} attributes {packed}
graph.signature @constant_factor outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 2]
  %w = graph.node "Const"() {dtype = 1 : i32, value = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>} -> !graph.edge
  %y = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @two_inputs
// CHECK-NOT:     packed
graph.signature @two_inputs outputs ["y"] {
  %x = graph.input "x" float32 shape [4, 2]
  %w = graph.input "w" float32 shape [2, 3]
  %y = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  graph.yield %y
}
