// RUN: tfaot-opt %s --split-input-file --lower --simplify --check-filters \
// RUN:   | FileCheck %s --implicit-check-not=allows_winograd
// RUN: tfaot-opt %s --split-input-file --lower --simplify --distrust-filters \
// RUN:   | FileCheck %s --check-prefix=GPU --implicit-check-not=allows_winograd --implicit-check-not=scf.if

// GPU: prim.contract

// The host reads the result of the check, and branches between the two algorithms.
// CHECK-LABEL: func.func @large_image
// CHECK:         prim.reduce max
// CHECK:         scf.if
// CHECK:           prim.contract {{.*}}allows_winograd
// CHECK:         } else {
// CHECK:           prim.contract
graph.signature @large_image outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 24, 24, 32]
  %w = graph.input "w" float32 shape [3, 3, 32, 32]
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// The check would cost what the algorithm saves.
// CHECK-LABEL: func.func @small_image
// CHECK-NOT:     scf.if
// CHECK:         prim.contract
graph.signature @small_image outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 8, 8, 32]
  %w = graph.input "w" float32 shape [3, 3, 32, 32]
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// The weights are checked only in a run whose image is large.
// CHECK-LABEL: func.func @dynamic_image
// CHECK:         %[[SUITS:.*]] = scf.if {{.*}} -> (i1)
// CHECK:           prim.reduce max
// CHECK:         scf.if %[[SUITS]]
// CHECK:           prim.contract {{.*}}allows_winograd
graph.signature @dynamic_image outputs ["y"] {
  %x = graph.input "x" float32 shape [1, -1, -1, 32]
  %w = graph.input "w" float32 shape [3, 3, 32, 32]
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}
