// RUN: tfaot-opt %s --split-input-file --lower --inline-producers --shrink-nests | FileCheck %s

// CHECK-LABEL: func.func @a_stride_reaches_through_a_map
// CHECK:         prim.contract {{.*}} -> tensor<?x4x5x3xf32>
// CHECK:         prim.map {{.*}} -> tensor<?x4x5x3xf32>
// CHECK:         prim.contract {{.*}} -> tensor<?x4x5x3xf32>
graph.signature @a_stride_reaches_through_a_map outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 8, 9, 3]
  %w = graph.input "w" float32 shape [1, 1, 3, 3]
  %0 = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  %1 = graph.node "Tanh"(%0) {} -> !graph.edge
  %y = graph.node "Conv2D"(%1, %w) {padding = "SAME", strides = [1, 2, 2, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @not_if_a_window_covers_the_gaps
// CHECK:         prim.contract {{.*}} -> tensor<1x8x8x3xf32>
graph.signature @not_if_a_window_covers_the_gaps outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 8, 8, 3]
  %w = graph.input "w" float32 shape [2, 2, 3, 3]
  %0 = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  %y = graph.node "Conv2D"(%0, %w) {padding = "SAME", strides = [1, 2, 2, 1]} -> !graph.edge
  graph.yield %y
}
