// RUN: tfaot-opt %s --split-input-file --lower | FileCheck %s

// Shape, StridedSlice, Pack and Reshape leave no kernel, and the -1 cancels against the dynamic batch.
// CHECK-LABEL: func.func @shape_arithmetic_is_traced
// CHECK-SAME:    -> (tensor<?x12xf32>
// CHECK-NOT:     prim.map
// CHECK-NOT:     prim.read
// CHECK:         return
graph.signature @shape_arithmetic_is_traced outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 3, 4]
  %zero = graph.node "Const"() {dtype = 3 : i32, value = dense<0> : tensor<1xi32>} -> !graph.edge
  %one = graph.node "Const"() {dtype = 3 : i32, value = dense<1> : tensor<1xi32>} -> !graph.edge
  %rest = graph.node "Const"() {dtype = 3 : i32, value = dense<-1> : tensor<i32>} -> !graph.edge
  %shape = graph.node "Shape"(%x) {out_type = 3 : i32} -> !graph.edge
  %batch = graph.node "StridedSlice"(%shape, %zero, %one, %one) {begin_mask = 0, end_mask = 0, ellipsis_mask = 0, new_axis_mask = 0, shrink_axis_mask = 1} -> !graph.edge
  %target = graph.node "Pack"(%batch, %rest) {axis = 0} -> !graph.edge
  %y = graph.node "Reshape"(%x, %target) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @a_convolution_gives_a_placeholder_rank_and_channels
// CHECK-SAME:    tensor<?x?x?x2xf32>
graph.signature @a_convolution_gives_a_placeholder_rank_and_channels outputs ["y"] {
  %x = graph.input "x" float32
  %w = graph.node "Const"() {dtype = 1 : i32, value = dense<[[[[1.0], [2.0]]]]> : tensor<1x1x2x1xf32>} -> !graph.edge
  %r = graph.node "Relu"(%x) {} -> !graph.edge
  %y = graph.node "Conv2D"(%r, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// The counter is a host scalar, so the loop never waits for the device. The tensor doubles in
// length each iteration, so its size is carried beside it.
// CHECK-LABEL: func.func @loop_variables
// CHECK:         scf.while {{.*}} : (i1, i32, index, tensor<?xf32>) ->
// CHECK:         prim.extent
// CHECK:         arith.addi {{.*}} : i32
// CHECK:         scf.yield
graph.signature @loop_variables outputs ["y"] {
  %x = graph.input "x" float32 shape [2]
  %zero = graph.node "Const"() {dtype = 3 : i32, value = dense<0> : tensor<i32>} -> !graph.edge
  %one = graph.node "Const"() {dtype = 3 : i32, value = dense<1> : tensor<i32>} -> !graph.edge
  %limit = graph.node "Const"() {dtype = 3 : i32, value = dense<3> : tensor<i32>} -> !graph.edge
  %i, %y = graph.while(%zero, %x) -> !graph.edge, !graph.edge {
  ^bb0(%count: !graph.edge, %sofar: !graph.edge):
    %more = graph.node "Less"(%count, %limit) {} -> !graph.edge
    graph.yield %more
  } do {
  ^bb0(%count: !graph.edge, %sofar: !graph.edge):
    %next = graph.node "AddV2"(%count, %one) {} -> !graph.edge
    %twice = graph.node "ConcatV2"(%sofar, %sofar, %zero) {} -> !graph.edge
    graph.yield %next, %twice
  }
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @an_unknown_op_in_a_dead_branch_does_no_harm
// CHECK-NEXT:    return %arg0
graph.signature @an_unknown_op_in_a_dead_branch_does_no_harm outputs ["y"] {
  %x = graph.input "x" float32 shape [2]
  %training = graph.node "Const"() {dtype = 10 : i32, value = dense<0> : tensor<i8>} -> !graph.edge
  %kept, %trained = graph.node "Switch"(%x, %training) {} -> !graph.edge, !graph.edge
  %dropped = graph.node "Frobnicate"(%trained) {} -> !graph.edge
  %y = graph.node "Merge"(%dropped, %kept) {} -> !graph.edge
  graph.yield %y
}
