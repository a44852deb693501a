// RUN: tfaot-opt %s --split-input-file --verify-diagnostics

func.func @wrong_element(%n: index, %x: f32) {
  // expected-error @below {{yields 'f32' for a 'tensor<?xi32>'}}
  %0 = prim.map [%n] -> tensor<?xi32> {
  ^bb0(%i: index):
    prim.yield %x : f32
  }
  return
}

// -----

func.func @no_body(%n: index) {
  // expected-error @below {{needs a body with 2 arguments}}
  %0 = prim.reduce add [%n] over [%n] -> tensor<?xf32> {
  ^bb0(%i: index, %total: f32):
    prim.yield %total : f32
  }
  return
}

// -----

func.func @no_place(%n: index, %x: f32, %dest: tensor<8xf32>) {
  // expected-error @below {{has 0 indices for a 'tensor<8xf32>'}}
  %0 = prim.map [%n] into %dest : tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%i: index):
    prim.yield %x : f32
  }
  return
}

// -----

func.func @too_few_indices(%i: index, %x: tensor<2x2xf32>) {
  // expected-error @below {{has 1 indices for a 'tensor<2x2xf32>'}}
  %0 = prim.read %x[%i] of tensor<2x2xf32>
  return
}

// -----

func.func @narrow_panels(%n: index, %x: f32, %panels: tensor<4x3xf32>) {
  // expected-error @below {{is packed, but reads no panels of 16 columns}}
  %0 = prim.contract [%n] over [%n] attributes {packed} -> tensor<?xf32> each {
  ^bb0(%i: index, %k: index):
    %weight = prim.read %panels[%k, %i] of tensor<4x3xf32>
    prim.yield %x, %weight : f32, f32
  } {
  ^bb0(%i: index, %total: f32):
    prim.yield %total : f32
  }
  return
}
