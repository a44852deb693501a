// RUN: tfaot-opt %s --split-input-file --lower --reduce-thin-products | FileCheck %s

// CHECK-LABEL: func.func @one_column
// CHECK-NOT:     prim.contract
// CHECK:         prim.reduce add
graph.signature @one_column outputs ["y"] {
  %a = graph.input "a" float32 shape [64, 256]
  %b = graph.input "b" float32 shape [256, 1]
  %y = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  graph.yield %y
}

// -----

// CHECK-LABEL: func.func @one_row_along_columns
// CHECK:         prim.contract
graph.signature @one_row_along_columns outputs ["y"] {
  %a = graph.input "a" float32 shape [1, 256]
  %b = graph.input "b" float32 shape [256, 64]
  %y = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  graph.yield %y
}
