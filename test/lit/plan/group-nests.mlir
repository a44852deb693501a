// RUN: tfaot-opt %s --split-input-file --lower --inline-producers --fuse-epilogues --group-nests | FileCheck %s

// CHECK-LABEL: func.func @attention
// CHECK:         prim.group
// CHECK:           prim.contract
// CHECK:           prim.reduce max
// CHECK:           prim.reduce add
// CHECK:           %[[RESULT:.*]] = prim.contract
// CHECK:           prim.yield %[[RESULT]]
graph.signature @attention outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 12, 128, 64]
  %0 = graph.node "BatchMatMulV2"(%x, %x) {adj_y = true} -> !graph.edge
  %1 = graph.node "Softmax"(%0) {} -> !graph.edge
  %y = graph.node "BatchMatMulV2"(%1, %x) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @not_with_large_weights
// CHECK-NOT:     prim.group
graph.signature @not_with_large_weights outputs ["y"] {
  %x = graph.input "x" float32 shape [128, 768]
  %w = graph.input "w" float32 shape [768, 768]
  %0 = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  %y = graph.node "MatMul"(%0, %w) {} -> !graph.edge
  graph.yield %y
}
