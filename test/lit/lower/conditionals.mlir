// RUN: tfaot-opt %s --split-input-file --lower | FileCheck %s

// A branch reads values from outside, and may yield one as it is.
// CHECK-LABEL: func.func @work_stays_in_its_branch
// CHECK-NOT:     arith.negf
// CHECK:         scf.if
// CHECK:           arith.negf
// CHECK:         } else {
graph.signature @work_stays_in_its_branch outputs ["y"] {
  %p = graph.input "p" bool shape []
  %x = graph.input "x" float32 shape [100]
  %y = graph.if %p -> !graph.edge {
    %n = graph.node "Neg"(%x) {} dtypes(float32) -> !graph.edge
    graph.yield %n
  } else {
    graph.yield %x
  }
  graph.yield %y
}

// -----

// The index is a constant and out of range, so only the last branch is lowered.
// CHECK-LABEL: func.func @a_constant_index_drops_branches
// CHECK-NOT:     scf.if
// CHECK:         arith.negf
// CHECK-NOT:     scf.if
graph.signature @a_constant_index_drops_branches outputs ["y"] {
  %x = graph.input "x" float32 shape [100]
  %i = graph.node "Const"() {dtype = 3 : i32, value = dense<7> : tensor<i32>} -> !graph.edge
  %y = graph.case %i -> !graph.edge {
    %u = graph.node "Unsupported"(%x) {} -> !graph.edge
    graph.yield %u
  }, {
    graph.yield %x
  }, {
    %n = graph.node "Neg"(%x) {} -> !graph.edge
    graph.yield %n
  }
  graph.yield %y
}
