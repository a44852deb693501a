// RUN: tfaot-opt %s --lower --fold-zero-points --pack-weights --remove-redundancy | FileCheck %s

// The zero point leaves the products, and the five terms take two quads.
// CHECK-LABEL: func.func @centered
// CHECK:         prim.reshape {{.*}} -> tensor<1x1x2x64xi8>
// CHECK:         prim.contract {{.*}} attributes {packed, quads, unsigned_left}
// CHECK:           prim.read %arg0
// CHECK-NOT:       arith.subi
// CHECK:           prim.yield {{.*}} : i32, i32
graph.signature @centered outputs ["y"] {
  %x = graph.input "x" int8 shape [4, 5]
  %w = graph.input "w" int8 shape [5, 3]
  %a = graph.node "Cast"(%x) {DstT = 3 : i32} -> !graph.edge
  %b = graph.node "Cast"(%w) {DstT = 3 : i32} -> !graph.edge
  %y = graph.node "MatMul"(%a, %b) {} -> !graph.edge
  graph.yield %y
}
