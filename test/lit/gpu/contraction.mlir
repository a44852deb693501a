// RUN: tfaot-opt %s --schedule=target=sm_86 | FileCheck %s

// A large product gets 64 x 64 tiles. The left panel is filled along the depth, so it is padded.
// CHECK-DAG:   llvm.mlir.global internal @large_left() {{.*}} !llvm.array<272 x vector<4xf32>>
// CHECK-DAG:   llvm.mlir.global internal @large_right() {{.*}} !llvm.array<256 x vector<4xf32>>
// CHECK-LABEL: func.func @large(
// CHECK-SAME:    group_size = 256 : i64, tile = array<i64: 1, 64, 64>
// The tiles divide it, so nothing is clamped or tested.
// CHECK-NOT:     arith.minsi
// CHECK-NOT:     scf.if
// CHECK:         gpu.barrier
// CHECK:         scf.for
// CHECK-COUNT-4:   llvm.intr.fmuladd{{.*}} -> vector<4xf32>
// CHECK:         gpu.barrier
// CHECK-NOT:     scf.if
// CHECK:         return
func.func private @large(%out: tensor<?xf32>, %a: tensor<?xf32>, %b: tensor<?xf32>)
    -> tensor<?xf32> {
  %size = arith.constant 512 : index
  %result = prim.contract [%size, %size] over [%size] into %out : tensor<?xf32> -> tensor<?xf32>
  each {
  ^bb0(%row: index, %column: index, %term: index):
    %0 = arith.muli %row, %size : index
    %1 = arith.addi %0, %term : index
    %left = prim.read %a[%1] of tensor<?xf32>
    %2 = arith.muli %term, %size : index
    %3 = arith.addi %2, %column : index
    %right = prim.read %b[%3] of tensor<?xf32>
    prim.yield %left, %right : f32, f32
  } {
  ^bb0(%row: index, %column: index, %total: f32):
    %0 = arith.muli %row, %size : index
    %1 = arith.addi %0, %column : index
    prim.yield %total : f32 at [%1]
  }
  return %result : tensor<?xf32>
}

// One row has nothing to reuse, so the items share out the terms instead.
// CHECK:       llvm.mlir.global internal @one_row_totals()
// CHECK-LABEL: func.func @one_row(
// CHECK-SAME:    group_size = 256 : i64, tile = array<i64: 1, 1, 16>
func.func private @one_row(%out: tensor<?xf32>, %a: tensor<?xf32>, %b: tensor<?xf32>)
    -> tensor<?xf32> {
  %size = arith.constant 512 : index
  %result = prim.contract [%size] over [%size] into %out : tensor<?xf32> -> tensor<?xf32> each {
  ^bb0(%column: index, %term: index):
    %left = prim.read %a[%term] of tensor<?xf32>
    %0 = arith.muli %term, %size : index
    %1 = arith.addi %0, %column : index
    %right = prim.read %b[%1] of tensor<?xf32>
    prim.yield %left, %right : f32, f32
  } {
  ^bb0(%column: index, %total: f32):
    prim.yield %total : f32 at [%column]
  }
  return %result : tensor<?xf32>
}
