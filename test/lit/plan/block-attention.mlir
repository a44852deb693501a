// RUN: tfaot-opt %s --split-input-file --lower --inline-producers --fuse-epilogues \
// RUN:   --block-attention | FileCheck %s

// CHECK-LABEL: func.func @many_keys
// CHECK-NOT:     tensor<128x2048xf32>
// CHECK:         scf.while
// CHECK:           prim.contract {{.*}} -> tensor<128x256xf32>
// CHECK-NOT:     tensor<128x2048xf32>
graph.signature @many_keys outputs ["y"] {
  %q = graph.input "q" float32 shape [128, 16]
  %k = graph.input "k" float32 shape [2048, 16]
  %0 = graph.node "MatMul"(%q, %k) {transpose_b = true} -> !graph.edge
  %1 = graph.node "Softmax"(%0) {} -> !graph.edge
  %y = graph.node "MatMul"(%1, %k) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @one_query
// CHECK-NOT:     scf.while
graph.signature @one_query outputs ["y"] {
  %q = graph.input "q" float32 shape [1, 16]
  %k = graph.input "k" float32 shape [2048, 16]
  %0 = graph.node "MatMul"(%q, %k) {transpose_b = true} -> !graph.edge
  %1 = graph.node "Softmax"(%0) {} -> !graph.edge
  %y = graph.node "MatMul"(%1, %k) {} -> !graph.edge
  graph.yield %y
}
