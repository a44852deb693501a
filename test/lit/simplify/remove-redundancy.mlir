// RUN: tfaot-opt %s --lower-graph --remove-redundancy | FileCheck %s

// CHECK-LABEL: func.func @main
// CHECK:         %[[ONE:.*]] = prim.map
// CHECK-NOT:     prim.map
// CHECK:         return %[[ONE]], %[[ONE]]
graph.signature @main outputs ["a", "b"] {
  %x = graph.input "x" float32 shape [4]
  %a = graph.node "Tanh"(%x) {} -> !graph.edge
  %unused = graph.node "Exp"(%x) {} -> !graph.edge
  %b = graph.node "Tanh"(%x) {} -> !graph.edge
  graph.yield %a, %b
}
