// RUN: tfaot-opt %s --split-input-file --lower --split-long-sums | FileCheck %s

// CHECK-LABEL: func.func @few_results
// CHECK:         %[[PARTS:.*]] = prim.contract {{.*}} -> tensor<64x8x8xf32>
// CHECK:         prim.reduce add
// CHECK:           prim.read %[[PARTS]]
graph.signature @few_results outputs ["y"] {
  %a = graph.input "a" float32 shape [65536, 8]
  %y = graph.node "MatMul"(%a, %a) {transpose_a = true} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @enough_results
// CHECK-NOT:     prim.reduce
graph.signature @enough_results outputs ["y"] {
  %a = graph.input "a" float32 shape [65536, 64]
  %y = graph.node "MatMul"(%a, %a) {transpose_a = true} -> !graph.edge
  graph.yield %y
}
