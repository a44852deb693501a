// RUN: tfaot-opt %s --insert-copies | FileCheck %s

// An input is not the function's to change, the first update's result is, and the second's is
// still needed afterwards.
// CHECK-LABEL: func.func @main
// CHECK:         %[[COPY:.*]] = prim.map
// CHECK:           prim.read %arg0
// CHECK:         %[[FIRST:.*]] = prim.map {{.*}} into %[[COPY]]
// CHECK:         %[[SECOND:.*]] = prim.map {{.*}} into %[[FIRST]]
// CHECK:         %[[ANOTHER:.*]] = prim.map
// CHECK:           prim.read %[[SECOND]]
// CHECK:         prim.map {{.*}} into %[[ANOTHER]]
func.func @main(%x: tensor<8xf32>, %v: f32) -> (tensor<8xf32>, tensor<8xf32>) {
  %n = arith.constant 2 : index
  %first = prim.map [%n] into %x : tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%i: index):
    prim.yield %v : f32 at [%i]
  }
  %second = prim.map [%n] into %first : tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%i: index):
    prim.yield %v : f32 at [%i]
  }
  %third = prim.map [%n] into %second : tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%i: index):
    prim.yield %v : f32 at [%i]
  }
  return %second, %third : tensor<8xf32>, tensor<8xf32>
}

// Only one arm runs, so both may take a tensor over, unless it is needed after the branch.
// CHECK-LABEL: func.func @branches
// CHECK:         %[[OWN:.*]] = prim.empty
// CHECK:         %[[KEPT:.*]] = prim.empty
// CHECK:         scf.if
// CHECK-NEXT:      prim.map {{.*}} into %[[OWN]]
// CHECK:         } else {
// CHECK-NOT:       prim.read %[[OWN]]
// CHECK:           prim.read %[[KEPT]]
// CHECK:           scf.yield %[[OWN]],
func.func @branches(%flag: i1, %v: f32) -> tensor<8xf32> {
  %n = arith.constant 8 : index
  %own = prim.empty [%n] -> tensor<8xf32>
  %kept = prim.empty [%n] -> tensor<8xf32>
  %r:2 = scf.if %flag -> (tensor<8xf32>, tensor<8xf32>) {
    %new = prim.map [%n] into %own : tensor<8xf32> -> tensor<8xf32> {
    ^bb0(%i: index):
      prim.yield %v : f32 at [%i]
    }
    scf.yield %new, %kept : tensor<8xf32>, tensor<8xf32>
  } else {
    scf.yield %own, %kept : tensor<8xf32>, tensor<8xf32>
  }
  return %kept : tensor<8xf32>
}
