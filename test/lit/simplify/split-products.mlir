// RUN: tfaot-opt %s --split-products --remove-redundancy | FileCheck %s

// CHECK-NOT:      into
// CHECK-COUNT-2:  prim.contract [%c4] over[%c4]
// CHECK:          arith.addf
func.func @input_and_state(%x: tensor<50x4xf32>, %w: tensor<8x4xf32>, %first: tensor<4xf32>) -> tensor<4xf32> {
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
    %room = prim.empty[%c8] -> tensor<8xf32>
    %half = prim.map [%c4] into %room : tensor<8xf32> -> tensor<8xf32> {
    ^bb0(%j: index):
      %input = prim.read %x[%time, %j] of tensor<50x4xf32>
      prim.yield %input : f32 at[%j]
    }
    %whole = prim.map [%c4] into %half : tensor<8xf32> -> tensor<8xf32> {
    ^bb0(%j: index):
      %state = prim.read %h[%j] of tensor<4xf32>
      %place = arith.addi %j, %c4 : index
      prim.yield %state : f32 at[%place]
    }
    %next = prim.contract [%c4] over[%c8] -> tensor<4xf32> each {
    ^bb0(%j: index, %k: index):
      %left = prim.read %whole[%k] of tensor<8xf32>
      %right = prim.read %w[%k, %j] of tensor<8x4xf32>
      prim.yield %left, %right : f32, f32
    } {
    ^bb0(%j: index, %sum: f32):
      prim.yield %sum : f32
    }
    %later = arith.addi %time, %c1 : index
    %more = arith.cmpi slt, %later, %c10 : index
    scf.yield %more, %later, %next : i1, index, tensor<4xf32>
  }
  return %last#2 : tensor<4xf32>
}
