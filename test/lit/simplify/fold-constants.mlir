// RUN: tfaot-opt %s --split-input-file --lower --fold-constants | FileCheck %s

// CHECK-LABEL: func.func @any_primitive_folds
// CHECK-NEXT:    dense<{{\[\[}}7.000000e+00, 1.000000e+01], [1.500000e+01, 2.200000e+01]]>
// CHECK-NEXT:    return
graph.signature @any_primitive_folds outputs ["y"] {
  %w = graph.node "Const"() {dtype = 1 : i32, value = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>} -> !graph.edge
  %y = graph.node "MatMul"(%w, %w) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @a_large_broadcast_is_not_stored
// CHECK:         prim.map {{.*}} -> tensor<100000x2xf32>
graph.signature @a_large_broadcast_is_not_stored outputs ["y"] {
  %row = graph.node "Const"() {dtype = 1 : i32, value = dense<[1.0, 2.0]> : tensor<2xf32>} -> !graph.edge
  %shape = graph.node "Const"() {dtype = 3 : i32, value = dense<[100000, 2]> : tensor<2xi32>} -> !graph.edge
  %y = graph.node "BroadcastTo"(%row, %shape) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @a_check_that_fails_is_left_for_the_run
// CHECK:         prim.check
graph.signature @a_check_that_fails_is_left_for_the_run outputs ["y"] {
  %table = graph.node "Const"() {dtype = 1 : i32, value = dense<[1.0, 2.0]> : tensor<2xf32>} -> !graph.edge
  %ids = graph.node "Const"() {dtype = 3 : i32, value = dense<[0, 5]> : tensor<2xi32>} -> !graph.edge
  %y = graph.node "Gather"(%table, %ids) {} -> !graph.edge
  graph.yield %y
}
