// RUN: tfaot-opt %s --split-input-file --verify-diagnostics --choose-schedules=target=sm_86

prim.kernel @config_of_a_cpu(%out: tensor<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{it is for another kind of primitive or device}}
  %result = prim.reduce add [%n] over [%n] into %out : tensor<?xf32> attributes {
    codegen.config = #codegen.cpu_row_reduction<lanes = 8, vectors = 1>
  } -> tensor<?xf32> each {
  ^bb0(%i: index, %k: index):
    prim.yield %x : f32
  } {
  ^bb0(%i: index, %total: f32):
    prim.yield %total : f32 at [%i]
  }
  prim.yield %result : tensor<?xf32>
}

// -----

prim.kernel @ragged_vec4(%out: tensor<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{a vec4 that divides its axis}}
  %result = prim.reduce add [%n] over [%n] into %out : tensor<?xf32> attributes {
    codegen.config = #codegen.gpu_patch<group_size = 64, lanes = 4, pixels = 1, unrolled_axes = 0>
  } -> tensor<?xf32> each {
  ^bb0(%i: index, %k: index):
    prim.yield %x : f32
  } {
  ^bb0(%i: index, %total: f32):
    prim.yield %total : f32 at [%i]
  }
  prim.yield %result : tensor<?xf32>
}

// -----

prim.kernel @large_group(%out: tensor<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{the work-group is too large for the target}}
  %result = prim.reduce add [%n] over [%n] into %out : tensor<?xf32> attributes {
    codegen.config = #codegen.gpu_reduction<patches = 2, slices = 256, lanes = 1, run = 1, adjacent_slices = true>
  } -> tensor<?xf32> each {
  ^bb0(%i: index, %k: index):
    prim.yield %x : f32
  } {
  ^bb0(%i: index, %total: f32):
    prim.yield %total : f32 at [%i]
  }
  prim.yield %result : tensor<?xf32>
}

// -----

prim.kernel @panels_do_not_fit(%out: tensor<?xf32>, %a: tensor<?xf32>) {
  %n = arith.constant 2048 : index
  // expected-error @below {{the tile needs more shared elements}}
  %result = prim.contract [%n, %n] over [%n] into %out : tensor<?xf32>
      attributes {codegen.config = #codegen.gpu_gemm<
        row_items = 8, rows_per_item = 2, column_items = 8, columns_per_item = 4, slices = 1,
        depth = 8, left = <along_depth = true, width = 4>, right = <along_depth = false, width = 4>,
        shared_elements = 64, compensated = false>}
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

// -----

prim.kernel @too_much_shared_memory(%out: tensor<?xf32>, %a: tensor<?xf32>) {
  %n = arith.constant 2048 : index
  // expected-error @below {{the target has too little shared memory}}
  %result = prim.contract [%n, %n] over [%n] into %out : tensor<?xf32>
      attributes {codegen.config = #codegen.gpu_gemm<
        row_items = 8, rows_per_item = 2, column_items = 8, columns_per_item = 4, slices = 1,
        depth = 8, left = <along_depth = true, width = 4>, right = <along_depth = false, width = 4>,
        shared_elements = 65536, compensated = false>}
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
