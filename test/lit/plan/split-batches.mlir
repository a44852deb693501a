// RUN: tfaot-opt %s --split-input-file --lower --split-batches | FileCheck %s

// CHECK-LABEL: func.func @large_images
// CHECK:         scf.while
// CHECK:           prim.contract {{.*}} -> tensor<1x64x64x64xf32>
// CHECK:           prim.contract {{.*}} into {{.*}} -> tensor<?x64x64x64xf32>
graph.signature @large_images outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 64, 64, 64]
  %w = graph.input "w" float32 shape [3, 3, 64, 64]
  %0 = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  %y = graph.node "Conv2D"(%0, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @not_with_large_weights
// CHECK-NOT:     scf.while
graph.signature @not_with_large_weights outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 16, 16, 512]
  %w = graph.input "w" float32 shape [3, 3, 512, 512]
  %0 = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  %y = graph.node "Conv2D"(%0, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}
