// RUN: tfaot-opt %s --split-input-file --lower --inline-producers | FileCheck %s

// CHECK-LABEL: func.func @a_diamond_is_one_map_with_one_read
// CHECK:         prim.map
// CHECK:           prim.read
// CHECK-NOT:     prim.{{map|read}}
graph.signature @a_diamond_is_one_map_with_one_read outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 8]
  %top = graph.node "Neg"(%x) {} -> !graph.edge
  %left = graph.node "Tanh"(%top) {} -> !graph.edge
  %right = graph.node "Exp"(%top) {} -> !graph.edge
  %y = graph.node "Mul"(%left, %right) {} -> !graph.edge
  graph.yield %y
}

// -----

// The padding becomes the guard of the convolution's read. The tanh stays apart, since the window
// would compute it nine times.
// CHECK-LABEL: func.func @views_fold_into_a_convolution
// CHECK:         %[[TANH:.*]] = prim.map
// CHECK-NOT:     prim.map
// CHECK:         prim.contract
// CHECK:           prim.read %[[TANH]][{{.*}}] if
graph.signature @views_fold_into_a_convolution outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 8, 8, 4]
  %w = graph.input "w" float32 shape [3, 3, 4, 4]
  %amounts = graph.node "Const"() {dtype = 3 : i32, value = dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>} -> !graph.edge
  %0 = graph.node "Tanh"(%x) {} -> !graph.edge
  %1 = graph.node "Pad"(%0, %amounts) {} -> !graph.edge
  %y = graph.node "Conv2D"(%1, %w) {padding = "VALID", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @what_is_broadcast_is_computed_once
// CHECK:         prim.map {{.*}} -> tensor<8xf32>
// CHECK:         prim.map {{.*}} -> tensor<100x8xf32>
graph.signature @what_is_broadcast_is_computed_once outputs ["y"] {
  %x = graph.input "x" float32 shape [100, 8]
  %row = graph.input "row" float32 shape [8]
  %0 = graph.node "Exp"(%row) {} -> !graph.edge
  %y = graph.node "Mul"(%x, %0) {} -> !graph.edge
  graph.yield %y
}
