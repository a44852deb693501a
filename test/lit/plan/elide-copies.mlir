// RUN: tfaot-opt %s --lower --inline-producers --fuse-epilogues --elide-copies --insert-copies | FileCheck %s

// CHECK-LABEL: func.func @a_skip_connection
// CHECK:         %[[EMPTY:.*]] = prim.empty
// CHECK:         %[[SKIP:.*]] = prim.contract {{.*}} into %[[EMPTY]]
// CHECK-NOT:     prim.map
// CHECK:         prim.contract
// CHECK:           prim.read %[[SKIP]]
// CHECK:         prim.contract {{.*}} into %[[SKIP]]
// CHECK-NOT:     prim.map
graph.signature @a_skip_connection outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 8]
  %w = graph.input "w" float32 shape [8, 8]
  %axis = graph.node "Const"() {dtype = 3 : i32, value = dense<1> : tensor<i32>} -> !graph.edge
  %skip = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  %0 = graph.node "MatMul"(%skip, %w) {} -> !graph.edge
  %1 = graph.node "MatMul"(%0, %w) {} -> !graph.edge
  %y = graph.node "ConcatV2"(%1, %skip, %axis) {} -> !graph.edge
  graph.yield %y
}
