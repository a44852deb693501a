// RUN: tfaot-opt %s --choose-schedules=target=x86-64-avx2 | FileCheck %s --check-prefix=CONFIG
// RUN: tfaot-opt %s --schedule=target=x86-64-avx2 | FileCheck %s --check-prefix=LOOPS

// CONFIG-LABEL: prim.kernel @chosen
// CONFIG:         #codegen.cpu_gemm<microkernel = <rows = 6, vectors = 2, lanes = 8>
// LOOPS-LABEL:  func.func @chosen
// LOOPS-COUNT-12: llvm.intr.fmuladd
prim.kernel @chosen(%out: tensor<?xf32>, %a: tensor<?xf32>) {
  %n = arith.constant 96 : index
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

// The same kernel keeps the config that it comes with, and its microkernel has 4 accumulators.
// CONFIG-LABEL: prim.kernel @overridden
// CONFIG:         #codegen.cpu_gemm<microkernel = <rows = 2, vectors = 2, lanes = 8>, depth_per_step = 65,
// LOOPS-LABEL:  func.func @overridden
// LOOPS-COUNT-4:  llvm.intr.fmuladd
// LOOPS-NOT:      llvm.intr.fmuladd
prim.kernel @overridden(%out: tensor<?xf32>, %a: tensor<?xf32>) {
  %n = arith.constant 96 : index
  %result = prim.contract [%n, %n] over [%n] into %out : tensor<?xf32>
      attributes {codegen.config = #codegen.cpu_gemm<
        microkernel = <rows = 2, vectors = 2, lanes = 8>, depth_per_step = 65,
        taps_per_step = 1, tiles_per_task = 4, keeps_rows = false, follows_lines = false,
        prefetches_result = false>}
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
