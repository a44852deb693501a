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
