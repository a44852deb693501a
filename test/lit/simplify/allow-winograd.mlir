// RUN: tfaot-opt %s --split-input-file --lower --simplify | FileCheck %s
// RUN: tfaot-opt %s --split-input-file --lower --simplify=winograd=false \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=allows_winograd
// RUN: tfaot-opt %s --split-input-file --lower --simplify=targets=cortex-m4 \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=allows_winograd

// OFF: prim.contract

// CHECK-LABEL: func.func @trained_weights
// CHECK:         prim.contract {{.*}}allows_winograd
graph.signature @trained_weights outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 200, 1, 8]
  %w = graph.node "Const"() {dtype = 1 : i32, value = dense<[
    [[[0.31, 0.31], [-0.72, -0.72], [0.13, 0.13], [0.94, 0.94],
      [-0.55, -0.55], [0.26, 0.26], [-0.87, -0.87], [0.68, 0.68]]],
    [[[0.31, 0.31], [-0.72, -0.72], [0.13, 0.13], [0.94, 0.94],
      [-0.55, -0.55], [0.26, 0.26], [-0.87, -0.87], [0.68, 0.68]]],
    [[[0.31, 0.31], [-0.72, -0.72], [0.13, 0.13], [0.94, 0.94],
      [-0.55, -0.55], [0.26, 0.26], [-0.87, -0.87], [0.68, 0.68]]]
  ]> : tensor<3x1x8x2xf32>} -> !graph.edge
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// Its readers may rely on the sign of a blur.
// CHECK-LABEL: func.func @weights_of_one_sign
// CHECK:         prim.contract
// CHECK-NOT:     allows_winograd
graph.signature @weights_of_one_sign outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 200, 1, 8]
  %w = graph.node "Const"() {dtype = 1 : i32, value = dense<[
    [[[0.31, 0.31], [0.72, 0.72], [0.13, 0.13], [0.94, 0.94],
      [0.55, 0.55], [0.26, 0.26], [0.87, 0.87], [0.68, 0.68]]],
    [[[0.31, 0.31], [0.72, 0.72], [0.13, 0.13], [0.94, 0.94],
      [0.55, 0.55], [0.26, 0.26], [0.87, 0.87], [0.68, 0.68]]],
    [[[0.31, 0.31], [0.72, 0.72], [0.13, 0.13], [0.94, 0.94],
      [0.55, 0.55], [0.26, 0.26], [0.87, 0.87], [0.68, 0.68]]]
  ]> : tensor<3x1x8x2xf32>} -> !graph.edge
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// What a mask hides must leave no rounding noise.
// CHECK-LABEL: func.func @masked_tap
// CHECK:         prim.contract
// CHECK-NOT:     allows_winograd
graph.signature @masked_tap outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 200, 1, 8]
  %w = graph.node "Const"() {dtype = 1 : i32, value = dense<[
    [[[0.31, 0.31], [-0.72, -0.72], [0.13, 0.13], [0.94, 0.94],
      [-0.55, -0.55], [0.26, 0.26], [-0.87, -0.87], [0.68, 0.68]]],
    [[[0.31, 0.31], [-0.72, -0.72], [0.13, 0.13], [0.94, 0.94],
      [-0.55, -0.55], [0.26, 0.26], [-0.87, -0.87], [0.68, 0.68]]],
    [[[0.0, 0.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.0],
      [0.0, 0.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]]]
  ]> : tensor<3x1x8x2xf32>} -> !graph.edge
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// The direct sum of small integers is exact.
// CHECK-LABEL: func.func @integer_weights
// CHECK:         prim.contract
// CHECK-NOT:     allows_winograd
graph.signature @integer_weights outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 200, 1, 8]
  %w = graph.node "Const"() {dtype = 1 : i32, value = dense<[
    [[[1.0, 1.0], [-2.0, -2.0], [1.0, 1.0], [-2.0, -2.0],
      [1.0, 1.0], [-2.0, -2.0], [1.0, 1.0], [-2.0, -2.0]]],
    [[[1.0, 1.0], [-2.0, -2.0], [1.0, 1.0], [-2.0, -2.0],
      [1.0, 1.0], [-2.0, -2.0], [1.0, 1.0], [-2.0, -2.0]]],
    [[[1.0, 1.0], [-2.0, -2.0], [1.0, 1.0], [-2.0, -2.0],
      [1.0, 1.0], [-2.0, -2.0], [1.0, 1.0], [-2.0, -2.0]]]
  ]> : tensor<3x1x8x2xf32>} -> !graph.edge
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// `check-filters` tests these in each run.
// CHECK-LABEL: func.func @weights_from_an_input
// CHECK:         prim.contract {{.*}}allows_winograd
graph.signature @weights_from_an_input outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 24, 24, 32]
  %w = graph.input "w" float32 shape [3, 3, 32, 32]
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @few_channels
// CHECK:         prim.contract
// CHECK-NOT:     allows_winograd
graph.signature @few_channels outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 24, 24, 3]
  %w = graph.input "w" float32 shape [3, 3, 3, 32]
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}
