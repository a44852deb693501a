// Scheduled code computes no address: each access is of a buffer, at an offset.
// RUN: tfaot-opt %s --schedule=target=sm_86 | FileCheck %s --implicit-check-not=getelementptr

// A large product gets the largest tile, with two buffers. The left panels are padded.
// CHECK:       llvm.mlir.global internal @large_panels0() {{.*}} !llvm.array<2064 x vector<4xf32>>
// CHECK-LABEL: func.func @large(
// CHECK-SAME:    #codegen.launch<group_size = 256, tile = [1, 128, 128]>
// The tiles divide it, so nothing is clamped, and all loads are of vec4s.
// CHECK-NOT:     arith.minsi
// CHECK-COUNT-4: codegen.load {{.*}} !llvm.ptr<1> -> vector<4xf32>
// CHECK:         scf.for
// CHECK-COUNT-4:   codegen.store {{.*}} !llvm.ptr<3>
// CHECK:           gpu.barrier
// The next step is fetched before this one's products, and one barrier serves both.
// CHECK-COUNT-4:   codegen.load {{.*}} !llvm.ptr<1> -> vector<4xf32>
// CHECK-NOT:       gpu.barrier
// CHECK-COUNT-64:  llvm.intr.fmuladd{{.*}} -> vector<4xf32>
// CHECK:         codegen.store {{.*}} vector<4xf32>, !llvm.ptr<1>
prim.kernel @large(%out: tensor<?xf32>, %a: tensor<?xf32>, %b: tensor<?xf32>) {
  %size = arith.constant 2048 : index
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
  prim.yield %result : tensor<?xf32>
}

// One row has nothing to reuse, so the items share out the terms instead.
// CHECK:       llvm.mlir.global internal @one_row_totals0()
// CHECK-LABEL: func.func @one_row(
// CHECK-SAME:    #codegen.launch<group_size = 256, tile = [1, 1, 16]>
prim.kernel @one_row(%out: tensor<?xf32>, %a: tensor<?xf32>, %b: tensor<?xf32>) {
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
  prim.yield %result : tensor<?xf32>
}
