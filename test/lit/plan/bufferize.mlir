// RUN: tfaot-opt %s --lower --bufferize | FileCheck %s

// Both nodes share one kernel, in which the three axes have become one.
// CHECK-LABEL: func.func @main()
// CHECK:         %[[INPUT:.*]] = host.input 0
// CHECK:         %[[BATCH:.*]] = host.dim 0, 0
// CHECK:         %[[FIRST:.*]] = host.allocate[%[[BATCH]],
// CHECK:         host.launch @map_0(%[[FIRST]], %[[INPUT]]) with %[[BATCH]]
// CHECK:         %[[SECOND:.*]] = host.allocate
// CHECK:         host.launch @map_0(%[[SECOND]], %[[FIRST]])
// CHECK:         host.output 0 is %[[SECOND]]
// CHECK:       prim.kernel @map_0
// CHECK:         ^bb0(%[[I:[a-z0-9]*]]: index):
// CHECK-NEXT:      prim.read %arg1[%[[I]]]
// CHECK-NOT:   prim.kernel
graph.signature @main outputs ["y"] {
  %x = graph.input "x" float32 shape [-1, 3, 5]
  %0 = graph.node "Tanh"(%x) {} -> !graph.edge
  %y = graph.node "Tanh"(%0) {} -> !graph.edge
  graph.yield %y
}
