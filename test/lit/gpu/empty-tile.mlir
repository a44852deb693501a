// RUN: tfaot-opt %s --choose-schedules=target=opencl-c --schedule=target=opencl-c | FileCheck %s

// OpenCL C and SPIR-V have no array of length 0, so an empty tile still gets one element.
// CHECK: llvm.mlir.global {{.*}} @group_0_tile0() {{.*}} !llvm.array<1 x vector<4xf32>>
prim.kernel @group_0(%result: tensor<?xf32>, %input: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = prim.group [%c1] into %result : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%tile: index, %buffer: tensor<?xf32>):
    %empty = prim.empty[%c0] -> tensor<?xf32>
    %none = prim.map [%c0] into %empty : tensor<?xf32> -> tensor<?xf32> {
    ^bb0(%i: index):
      %x = prim.read %input[%i] of tensor<?xf32>
      prim.yield %x : f32 at[%i]
    }
    %largest = prim.reduce max [%c1] over[%c0] into %buffer : tensor<?xf32> -> tensor<?xf32> each {
    ^bb0(%i: index, %k: index):
      %x = prim.read %none[%k] of tensor<?xf32>
      prim.yield %x : f32
    } {
    ^bb0(%i: index, %total: f32):
      prim.yield %total : f32 at[%i]
    }
    prim.yield %largest : tensor<?xf32>
  }
  prim.yield %0 : tensor<?xf32>
}
