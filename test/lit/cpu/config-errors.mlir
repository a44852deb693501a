// RUN: tfaot-opt %s --split-input-file --verify-diagnostics --choose-schedules=target=x86-64-avx2

prim.kernel @config_of_a_gpu(%out: tensor<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{it is for another kind of primitive or device}}
  %result = prim.reduce add [%n] over [%n] into %out : tensor<?xf32> attributes {
    codegen.config = #codegen.gpu_serial<group_size = 32>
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

prim.kernel @unrolled_dynamic_axis(%out: tensor<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{only static reduced axes can be unrolled}}
  %result = prim.reduce add [%n] over [%n] into %out : tensor<?xf32> attributes {
    codegen.config = #codegen.cpu_window<lanes = 8, vectors = 1, pixels = 1, unrolled_axes = 1, chunk = 64>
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

prim.kernel @gemv_of_many_rows(%out: tensor<?xf32>, %a: tensor<?xf32>) {
  %n = arith.constant 2048 : index
  // expected-error @below {{a GEMV has one row}}
  %result = prim.contract [%n, %n] over [%n] into %out : tensor<?xf32>
      attributes {codegen.config = #codegen.cpu_gemv<vectors = 4, lanes = 8, chains = 2>}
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

prim.kernel @taps_of_partial_depth(%out: tensor<?xf32>, %a: tensor<?xf32>) {
  %n = arith.constant 2048 : index
  // expected-error @below {{a step with several taps must have the whole depth}}
  %result = prim.contract [%n, %n] over [%n] into %out : tensor<?xf32>
      attributes {codegen.config = #codegen.cpu_gemm<
        microkernel = <rows = 2, vectors = 2, lanes = 8>, depth_per_step = 65,
        taps_per_step = 2, tiles_per_task = 4, keeps_rows = false, follows_lines = false,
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

// -----

prim.kernel @winograd_without_window(%out: tensor<?xf32>, %a: tensor<?xf32>) {
  %n = arith.constant 2048 : index
  // expected-error @below {{this is no convolution}}
  %result = prim.contract [%n, %n] over [%n] into %out : tensor<?xf32>
      attributes {codegen.config = #codegen.cpu_winograd<height = 6, width = 6,
        microkernel = <rows = 4, vectors = 2, lanes = 8>, tiles_per_block = 8,
        channels_per_step = 32, keeps_weights = false>}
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
