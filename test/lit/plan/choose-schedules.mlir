// The second run of the pass checks the configs of the first, as it would any that it is given.
// RUN: tfaot-opt %s --split-input-file --lower --simplify --plan-cpu \
// RUN:   --choose-schedules=target=x86-64-avx2 | tfaot-opt --split-input-file \
// RUN:   --choose-schedules=target=x86-64-avx2 | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: tfaot-opt %s --split-input-file --lower --simplify --plan-gpu \
// RUN:   --choose-schedules=target=sm_86 | tfaot-opt --split-input-file \
// RUN:   --choose-schedules=target=sm_86 | FileCheck %s --check-prefixes=CHECK,GPU

// CHECK-LABEL: func.func @elementwise
// CPU:           #codegen.cpu_map<lanes = 8, interleave = 4,
// GPU:           #codegen.gpu_patch<group_size = 256, lanes = 4, pixels = 1,
graph.signature @elementwise outputs ["y"] {
  %x = graph.input "x" float32 shape [1024, 1024]
  %y = graph.node "Tanh"(%x) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @depthwise
// CPU:           #codegen.cpu_window<lanes = 8, vectors = 1, pixels = 8, unrolled_axes = 2,
// GPU:           #codegen.gpu_patch<group_size = {{[0-9]+}}, lanes = 4, pixels = 4, unrolled_axes = 2>
graph.signature @depthwise outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 112, 112, 96]
  %w = graph.input "w" float32 shape [3, 3, 96, 1]
  %y = graph.node "DepthwiseConv2dNative"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @one_row
// CPU:           #codegen.cpu_gemv<vectors = 8, lanes = 8, chains = 1>
// GPU:           #codegen.gpu_reduction<
graph.signature @one_row outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 256]
  %w = graph.input "w" float32 shape [256, 512]
  %y = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @dynamic_batch
// CPU:           #codegen.cpu_gemm<{{.*}}, gemv = <vectors = 8,
// GPU:           #codegen.gpu_gemm<
graph.signature @dynamic_batch outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 64]
  %w = graph.input "w" float32 shape [64, 512]
  %y = graph.node "MatMul"(%x, %w) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @softmax
// CPU:           #codegen.cpu_row_reduction<lanes = 8, vectors =
// GPU:           #codegen.gpu_group<group_size = 128>
// GPU:           #codegen.gpu_reduction<
graph.signature @softmax outputs ["y"] {
  %x = graph.input "x" float32 shape [64, 512]
  %y = graph.node "Softmax"(%x) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @convolution
// CPU:           #codegen.cpu_winograd<height = 6, width = 6,
// GPU:           #codegen.gpu_gemm<
graph.signature @convolution outputs ["y"] {
  %x = graph.input "x" float32 shape [1, 56, 56, 64]
  %w = graph.input "w" float32 shape [3, 3, 64, 64]
  %y = graph.node "Conv2D"(%x, %w) {padding = "SAME", strides = [1, 1, 1, 1]} -> !graph.edge
  graph.yield %y
}
