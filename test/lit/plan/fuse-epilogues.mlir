// RUN: tfaot-opt %s --split-input-file --lower --inline-producers --fuse-epilogues | FileCheck %s

// CHECK-LABEL: func.func @through_a_reshape
// CHECK:         prim.contract
// CHECK:           math.tanh
// CHECK-NOT:     prim.map
graph.signature @through_a_reshape outputs ["y"] {
  %a = graph.input "a" float32 shape [-1, 4]
  %b = graph.input "b" float32 shape [4, 6]
  %shape = graph.node "Const"() {dtype = 3 : i32, value = dense<[-1, 2, 3]> : tensor<3xi32>} -> !graph.edge
  %0 = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  %1 = graph.node "Reshape"(%0, %shape) {} -> !graph.edge
  %y = graph.node "Tanh"(%1) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @a_concatenation_is_written_in_place
// CHECK:         %[[EMPTY:.*]] = prim.empty
// CHECK:         %[[HALF:.*]] = prim.contract {{.*}} into %[[EMPTY]]
// CHECK:         prim.contract {{.*}} into %[[HALF]]
// CHECK-NOT:     prim.map
graph.signature @a_concatenation_is_written_in_place outputs ["y"] {
  %a = graph.input "a" float32 shape [4, 4]
  %b = graph.input "b" float32 shape [4, 4]
  %axis = graph.node "Const"() {dtype = 3 : i32, value = dense<1> : tensor<i32>} -> !graph.edge
  %0 = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  %1 = graph.node "MatMul"(%b, %a) {} -> !graph.edge
  %y = graph.node "ConcatV2"(%0, %1, %axis) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @not_if_the_result_is_needed_too
// CHECK:         prim.contract
// CHECK:         prim.map
graph.signature @not_if_the_result_is_needed_too outputs ["product", "y"] {
  %a = graph.input "a" float32 shape [4, 4]
  %product = graph.node "MatMul"(%a, %a) {} -> !graph.edge
  %y = graph.node "Tanh"(%product) {} -> !graph.edge
  graph.yield %product, %y
}
