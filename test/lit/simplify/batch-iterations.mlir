// RUN: tfaot-opt %s --batch-iterations | FileCheck %s

// The condition allows ten iterations, which make one block. Their reads cannot leave the sequence.
// CHECK:      scf.if
// CHECK:        prim.contract {{.*}} -> tensor<10x4xf32>
// CHECK:          arith.minsi
// CHECK:      } else {
// CHECK-NOT:  prim.contract
func.func @sequence(%x: tensor<50x4xf32>, %w: tensor<4x4xf32>, %first: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  %true = arith.constant true
  %last:3 = scf.while (%a = %true, %b = %c0, %c = %first) : (i1, index, tensor<4xf32>) -> (i1, index, tensor<4xf32>) {
    scf.condition(%a) %a, %b, %c : i1, index, tensor<4xf32>
  } do {
  ^bb0(%on: i1, %time: index, %h: tensor<4xf32>):
    %fed = prim.contract [%c4] over[%c4] -> tensor<4xf32> each {
    ^bb0(%j: index, %k: index):
      %left = prim.read %x[%time, %k] of tensor<50x4xf32>
      %right = prim.read %w[%k, %j] of tensor<4x4xf32>
      prim.yield %left, %right : f32, f32
    } {
    ^bb0(%j: index, %sum: f32):
      prim.yield %sum : f32
    }
    %next = prim.map [%c4] -> tensor<4xf32> {
    ^bb0(%j: index):
      %one = prim.read %fed[%j] of tensor<4xf32>
      %other = prim.read %h[%j] of tensor<4xf32>
      %both = arith.mulf %one, %other : f32
      prim.yield %both : f32
    }
    %later = arith.addi %time, %c1 : index
    %more = arith.cmpi slt, %later, %c10 : index
    scf.yield %more, %later, %next : i1, index, tensor<4xf32>
  }
  return %last#2 : tensor<4xf32>
}
