// RUN: tfaot-opt %s --split-input-file --lower --inline-producers --fuse-epilogues --group-rows | FileCheck %s

// CHECK-LABEL: func.func @attention
// CHECK:         prim.group
// CHECK:           prim.contract
// CHECK:           prim.reduce max
// CHECK:           prim.reduce add
// CHECK:           prim.contract
// CHECK:           prim.yield %{{.*}} : tensor<1x12x64x64xf32>
graph.signature @attention outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 12, 64, 64]
  %0 = graph.node "BatchMatMulV2"(%x, %x) {adj_y = true} -> !graph.edge
  %1 = graph.node "Softmax"(%0) {} -> !graph.edge
  %y = graph.node "BatchMatMulV2"(%1, %x) {} -> !graph.edge
  graph.yield %y
}

// -----

// A product of matrices has better tiles by itself.
// CHECK-LABEL: func.func @classifier
// CHECK:         prim.contract
// CHECK:         prim.group
// CHECK-NOT:       prim.contract
// CHECK:           prim.reduce max
graph.signature @classifier outputs ["y"] {
  %x = graph.input "x" float32 shape [64, 256]
  %w = graph.input "w" float32 shape [256, 100]
  %0 = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  %y = graph.node "Softmax"(%0) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @row_beyond_shared_memory
// CHECK-NOT:     prim.group
graph.signature @row_beyond_shared_memory outputs ["y"] {
  %x = graph.input "x" float32 shape [2, 100000]
  %y = graph.node "Softmax"(%x) {} -> !graph.edge
  graph.yield %y
}
