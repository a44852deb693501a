// RUN: tfaot-opt %s --split-input-file --lower --split-padding | FileCheck %s

// CHECK-LABEL: func.func @three_channels
// CHECK:         %[[FILL:.*]] = prim.map
// CHECK:         prim.map {{.*}} into %[[FILL]]
// CHECK-NOT:       else
graph.signature @three_channels outputs ["y"] {
  %x = graph.input "x" float32 shape [100, 3]
  %margins = graph.node "Const"() {dtype = 3 : i32, value = dense<[[1, 2], [0, 0]]> : tensor<2x2xi32>} -> !graph.edge
  %y = graph.node "Pad"(%x, %margins) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @many_channels
// CHECK-NOT:     into
graph.signature @many_channels outputs ["y"] {
  %x = graph.input "x" float32 shape [100, 64]
  %margins = graph.node "Const"() {dtype = 3 : i32, value = dense<[[1, 2], [0, 0]]> : tensor<2x2xi32>} -> !graph.edge
  %y = graph.node "Pad"(%x, %margins) {} -> !graph.edge
  graph.yield %y
}
