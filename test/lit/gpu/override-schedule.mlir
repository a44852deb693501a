// RUN: tfaot-opt %s --choose-schedules=target=sm_86 | FileCheck %s --check-prefixes=CHOSEN,KEPT
// RUN: tfaot-opt %s --choose-schedules="target=sm_86 tile=64x64-4x4-256" \
// RUN:   | FileCheck %s --check-prefixes=NAMED,KEPT
// RUN: tfaot-opt %s --schedule=target=sm_86 | FileCheck %s --check-prefix=LOOPS

// CHOSEN:      #codegen.gpu_gemm<row_items = 16, rows_per_item = 8, column_items = 16, columns_per_item = 8,
// NAMED:       #codegen.gpu_gemm<row_items = 16, rows_per_item = 4, column_items = 16, columns_per_item = 4,
// LOOPS-LABEL: func.func @chosen
// LOOPS-SAME:    #codegen.launch<group_size = 256, tile = [1, 128, 128]>
prim.kernel @chosen(%out: tensor<?xf32>, %a: tensor<?xf32>) {
  %n = arith.constant 2048 : index
  %result = prim.contract [%n, %n] over [%n] into %out : tensor<?xf32>
      -> tensor<?xf32> each {
  ^bb0(%row: index, %column: index, %k: index):
    %0 = arith.muli %row, %n : index
    %1 = arith.addi %0, %k : index
    %left = prim.read %a[%1] of tensor<?xf32>
    %2 = arith.muli %k, %n : index
    %3 = arith.addi %2, %column : index
    %right = prim.read %a[%3] of tensor<?xf32>
    prim.yield %left, %right : f32, f32
  } {
  ^bb0(%row: index, %column: index, %total: f32):
    %0 = arith.muli %row, %n : index
    %1 = arith.addi %0, %column : index
    prim.yield %total : f32 at [%1]
  }
  prim.yield %result : tensor<?xf32>
}

// KEPT:        prim.kernel @overridden
// KEPT:          #codegen.gpu_gemm<row_items = 8, rows_per_item = 2, column_items = 8, columns_per_item = 4,
// LOOPS:       llvm.mlir.global internal @overridden_panels0() {{.*}} !llvm.array<256 x vector<4xf32>>
// LOOPS-LABEL: func.func @overridden
// LOOPS-SAME:    #codegen.launch<group_size = 64, tile = [1, 16, 32]>
prim.kernel @overridden(%out: tensor<?xf32>, %a: tensor<?xf32>) {
  %n = arith.constant 2048 : index
  %result = prim.contract [%n, %n] over [%n] into %out : tensor<?xf32>
      attributes {codegen.config = #codegen.gpu_gemm<
        row_items = 8, rows_per_item = 2, column_items = 8, columns_per_item = 4, slices = 1,
        depth = 8, left = <along_depth = true, width = 4>, right = <along_depth = false, width = 4>,
        shared_elements = 1024, compensated = false>}
      -> tensor<?xf32> each {
  ^bb0(%row: index, %column: index, %k: index):
    %0 = arith.muli %row, %n : index
    %1 = arith.addi %0, %k : index
    %left = prim.read %a[%1] of tensor<?xf32>
    %2 = arith.muli %k, %n : index
    %3 = arith.addi %2, %column : index
    %right = prim.read %a[%3] of tensor<?xf32>
    prim.yield %left, %right : f32, f32
  } {
  ^bb0(%row: index, %column: index, %total: f32):
    %0 = arith.muli %row, %n : index
    %1 = arith.addi %0, %column : index
    prim.yield %total : f32 at [%1]
  }
  prim.yield %result : tensor<?xf32>
}
