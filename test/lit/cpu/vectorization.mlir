// RUN: tfaot-opt %s --split-input-file --lower --plan-cpu --schedule=target=x86-64-avx2 \
// RUN:   | FileCheck %s --implicit-check-not=gather

// CHECK-LABEL: func.func @map_0
// CHECK:         math.tanh {{.*}} : vector<8xf32>
// CHECK:         llvm.intr.masked.load
// CHECK:         llvm.intr.masked.store
graph.signature @a_dynamic_length_has_a_masked_tail outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 3]
  %y = graph.node "Tanh"(%x) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @reduce_0
// CHECK:         arith.addf {{.*}} : vector<8xf32>
// CHECK:         vector.shuffle
graph.signature @a_row_is_summed_along_its_length outputs ["y"] {
  %x = graph.input "x" float32 shape [16, 64]
  %axis = graph.node "Const"() {dtype = 3 : i32, value = dense<1> : tensor<i32>} -> !graph.edge
  %y = graph.node "Sum"(%x, %axis) {} -> !graph.edge
  graph.yield %y
}

// -----

// Four pixels of nine taps, and no branch for the padding.
// CHECK-LABEL:    func.func @reduce_0
// CHECK-NOT:        scf.if
// CHECK-COUNT-36:   llvm.intr.fmuladd{{.*}} -> vector<8xf32>
graph.signature @a_depthwise_window_is_unrolled outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 8, 8, 16]
  %w = graph.input "w" float32 shape [3, 3, 16, 1]
  %y = graph.node "DepthwiseConv2dNative"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @map_0
// CHECK:         vector.shuffle
graph.signature @a_transpose_shuffles_whole_vectors outputs ["y"] {
  %x = graph.input "x" float32 shape [256, 256]
  %order = graph.node "Const"() {dtype = 3 : i32, value = dense<[1, 0]> : tensor<2xi32>} -> !graph.edge
  %y = graph.node "Transpose"(%x, %order) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @serial_0
// CHECK:         arith.addf {{.*}} : vector<32xf32>
graph.signature @a_scan_takes_neighbouring_columns outputs ["y"] {
  %x = graph.input "x" float32 shape [100, 64]
  %axis = graph.node "Const"() {dtype = 3 : i32, value = dense<0> : tensor<i32>} -> !graph.edge
  %y = graph.node "Cumsum"(%x, %axis) {} -> !graph.edge
  graph.yield %y
}
