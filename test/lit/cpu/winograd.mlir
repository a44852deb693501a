// RUN: tfaot-opt %s --split-input-file --lower --simplify --plan-cpu \
// RUN:   --schedule=target=x86-64-avx2 | FileCheck %s

// 0.625 is one of the points.
// CHECK-LABEL: module
// CHECK:       6.250000e-01
graph.signature @padded outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, -1, -1, 32]
  %w = graph.input "w" float32 shape [3, 3, 32, 32]
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// A row of the window lies end to end in memory here, and must not be merged with the channels.
// CHECK-LABEL: module
// CHECK:       6.250000e-01
graph.signature @unpadded outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 24, 24, 32]
  %w = graph.input "w" float32 shape [3, 3, 32, 32]
  %y = graph.node "Conv2D"(%x, %w) {padding = "VALID", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// With one channel, the transforms would cost more than they save.
// CHECK-LABEL: module
// CHECK-NOT:   6.250000e-01
graph.signature @shallow outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 24, 24, 1]
  %w = graph.input "w" float32 shape [3, 3, 1, 8]
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}
