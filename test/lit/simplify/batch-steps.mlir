// RUN: tfaot-opt %s --lower --batch-steps --remove-redundancy | FileCheck %s

// CHECK:     prim.contract {{.*}} -> tensor<4x?x3xf32>
// CHECK-NOT: prim.contract
graph.signature @main outputs ["y"] {
  %x = graph.input "x" float32 shape [4, -1, 2]
  %w = graph.input "w" float32 shape [2, 3]
  %a, %b, %c, %d = graph.node "Unpack"(%x) {axis = 0, num = 4} -> !graph.edge, !graph.edge, !graph.edge, !graph.edge
  %p = graph.node "MatMul"(%c, %w) {} -> !graph.edge
  %q = graph.node "MatMul"(%a, %w) {} -> !graph.edge
  %r = graph.node "MatMul"(%d, %w) {} -> !graph.edge
  %s = graph.node "MatMul"(%b, %w) {} -> !graph.edge
  %y = graph.node "AddN"(%p, %q, %r, %s) {} -> !graph.edge
  graph.yield %y
}
