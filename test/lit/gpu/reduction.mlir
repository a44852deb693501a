// RUN: tfaot-opt %s --schedule=target=sm_86 | FileCheck %s

// A small window is one item's job, unrolled. Groups of one wave spread the few over the device.
// CHECK-LABEL: func.func @window(
// CHECK-SAME:    #codegen.launch<group_size = 32, tile = [1, 1, 32]>
// CHECK-NOT:     scf.for
// CHECK-COUNT-3: codegen.load
// CHECK-NOT:     gpu.barrier
// CHECK:         return
prim.kernel @window(%out: tensor<?xf32>, %in: tensor<?xf32>) {
  %outputs = arith.constant 1000 : index
  %width = arith.constant 3 : index
  %result = prim.reduce add [%outputs] over [%width] into %out : tensor<?xf32> -> tensor<?xf32>
  each {
  ^bb0(%output: index, %tap: index):
    %0 = arith.addi %output, %tap : index
    %term = prim.read %in[%0] of tensor<?xf32>
    prim.yield %term : f32
  } {
  ^bb0(%output: index, %total: f32):
    prim.yield %total : f32 at [%output]
  }
  prim.yield %result : tensor<?xf32>
}

// A few rows of dynamic length get a group each, and a tree. The length is a word after the tensors.
// CHECK-LABEL: func.func @rows(
// CHECK-SAME:    %arg3: i32, %arg4: i64, %arg5: !llvm.ptr<1>)
// CHECK-SAME:    #codegen.launch<group_size = 256, tile = [1, 1, 1]>
// CHECK:         scf.for
// CHECK:           codegen.load {{.*}} !llvm.ptr<1>
// CHECK:         codegen.store {{.*}} !llvm.ptr<3>
// CHECK-COUNT-3: gpu.barrier
// CHECK-NOT:     gpu.barrier
// CHECK:         codegen.store {{.*}} !llvm.ptr<1>
prim.kernel @rows(%out: tensor<?xf32>, %in: tensor<?xf32>, %size: index) {
  %rows = arith.constant 10 : index
  %length = prim.extent %size
  %result = prim.reduce add [%rows] over [%length] into %out : tensor<?xf32> -> tensor<?xf32> each {
  ^bb0(%row: index, %column: index):
    %0 = arith.muli %row, %length : index
    %1 = arith.addi %0, %column : index
    %term = prim.read %in[%1] of tensor<?xf32>
    prim.yield %term : f32
  } {
  ^bb0(%row: index, %total: f32):
    prim.yield %total : f32 at [%row]
  }
  prim.yield %result : tensor<?xf32>
}
