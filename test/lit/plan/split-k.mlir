// RUN: tfaot-opt %s --split-input-file --lower --inline-producers --fuse-epilogues --split-k | FileCheck %s

// The activation waits for the whole sum.
// CHECK-LABEL: func.func @few_long_reductions
// CHECK:         %[[PARTS:.*]] = prim.contract [%c[[COUNT:[0-9]+]],
// CHECK-NOT:       math.tanh
// CHECK:         prim.reduce add {{.*}} over[%c[[COUNT]]_
// CHECK:           prim.read %[[PARTS]]
// CHECK:           math.tanh
graph.signature @few_long_reductions outputs ["y"] {
  %a = graph.input "a" float32 shape [49, 8192]
  %b = graph.input "b" float32 shape [8192, 64]
  %0 = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  %y = graph.node "Tanh"(%0) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @enough_results
// CHECK:         prim.contract
// CHECK-NOT:     prim.reduce
graph.signature @enough_results outputs ["y"] {
  %a = graph.input "a" float32 shape [2048, 4096]
  %b = graph.input "b" float32 shape [4096, 2048]
  %y = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @not_worth_a_launch
// CHECK:         prim.contract
// CHECK-NOT:     prim.reduce
graph.signature @not_worth_a_launch outputs ["y"] {
  %a = graph.input "a" float32 shape [16, 128]
  %b = graph.input "b" float32 shape [128, 16]
  %y = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  graph.yield %y
}

// -----

// A large batch fills the device by itself, and its partial sums might not fit in memory.
// CHECK-LABEL: func.func @dynamic_batch
// CHECK:         scf.if
// CHECK:           prim.contract
// CHECK:           prim.reduce add
// CHECK:         else
// CHECK:           prim.contract {{.*}}size_scale
// CHECK-NOT:       prim.reduce
graph.signature @dynamic_batch outputs ["y"] {
  %a = graph.input "a" float32 shape [-1, 8192]
  %b = graph.input "b" float32 shape [8192, 64]
  %y = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  graph.yield %y
}
