// RUN: tfaot-opt %s --lower --fold-scales --fold-constants | FileCheck %s

// (x W + 1) * [2, 10] - 3 is x (W * [2, 10]) + [-1, 7].
// CHECK-LABEL: func.func @main
// CHECK-DAG:     dense<{{\[\[}}2.000000e-01, 2.000000e+00], [6.000000e-01, 4.000000e+00]]>
// CHECK-DAG:     dense<[-1.000000e+00, 7.000000e+00]>
// CHECK:         prim.contract
// CHECK-NOT:     arith.mulf
// CHECK-NOT:     prim.map
graph.signature @main outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 2]
  %w = graph.node "Const"() {dtype = 1 : i32, value = dense<[[0.1, 0.2], [0.3, 0.4]]> : tensor<2x2xf32>} -> !graph.edge
  %bias = graph.node "Const"() {dtype = 1 : i32, value = dense<1.0> : tensor<f32>} -> !graph.edge
  %scale = graph.node "Const"() {dtype = 1 : i32, value = dense<[2.0, 10.0]> : tensor<2xf32>} -> !graph.edge
  %mean = graph.node "Const"() {dtype = 1 : i32, value = dense<3.0> : tensor<f32>} -> !graph.edge
  %0 = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  %1 = graph.node "AddV2"(%0, %bias) {} -> !graph.edge
  %2 = graph.node "Mul"(%scale, %1) {} -> !graph.edge
  %y = graph.node "Sub"(%2, %mean) {} -> !graph.edge
  graph.yield %y
}

// The scale is [1, infinity], which is known only once it is computed.
// CHECK-LABEL: func.func @infinite
// CHECK:         dense<{{\[\[}}1.000000e-01, -2.000000e-01], [3.000000e-01, 4.000000e-01]]>
// CHECK:         prim.contract
// CHECK:         prim.map
// CHECK:         arith.mulf
graph.signature @infinite outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 2]
  %w = graph.node "Const"() {dtype = 1 : i32, value = dense<[[0.1, -0.2], [0.3, 0.4]]> : tensor<2x2xf32>} -> !graph.edge
  %variance = graph.node "Const"() {dtype = 1 : i32, value = dense<[1.0, 0.0]> : tensor<2xf32>} -> !graph.edge
  %scale = graph.node "Rsqrt"(%variance) {} -> !graph.edge
  %0 = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  %y = graph.node "Mul"(%0, %scale) {} -> !graph.edge
  graph.yield %y
}
