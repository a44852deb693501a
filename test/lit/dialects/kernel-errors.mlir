// RUN: tfaot-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{takes a 'tensor<2x2xf32>', which is not flat}}
prim.kernel @matrix_argument(%out: tensor<?xf32>, %in: tensor<2x2xf32>, %n: index, %x: f32) {
  %0 = prim.map [%n] into %out : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%i: index):
    prim.yield %x : f32 at [%i]
  }
  prim.yield %0 : tensor<?xf32>
}

// -----

// expected-error @below {{must take tensors and then scalars}}
prim.kernel @scalar_first(%n: index, %x: f32, %out: tensor<?xf32>) {
  %0 = prim.map [%n] into %out : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%i: index):
    prim.yield %x : f32 at [%i]
  }
  prim.yield %0 : tensor<?xf32>
}

// -----

// expected-error @below {{holds 0 primitives, and not one}}
prim.kernel @no_primitive(%out: tensor<?xf32>, %n: index, %x: f32) {
  prim.yield %out : tensor<?xf32>
}

// -----

// expected-error @below {{holds 2 primitives, and not one}}
prim.kernel @two_primitives(%out: tensor<?xf32>, %n: index, %x: f32) {
  %0 = prim.map [%n] into %out : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%i: index):
    prim.yield %x : f32 at [%i]
  }
  %1 = prim.map [%n] into %0 : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%i: index):
    prim.yield %x : f32 at [%i]
  }
  prim.yield %1 : tensor<?xf32>
}

// -----

// expected-error @below {{must yield the results of its primitive}}
prim.kernel @yields_argument(%out: tensor<?xf32>, %n: index, %x: f32) {
  %0 = prim.map [%n] into %out : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%i: index):
    prim.yield %x : f32 at [%i]
  }
  prim.yield %out : tensor<?xf32>
}

// -----

// expected-error @below {{must write its first arguments}}
prim.kernel @output_second(%in: tensor<?xf32>, %out: tensor<?xf32>, %n: index, %x: f32) {
  %0 = prim.map [%n] into %out : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%i: index):
    prim.yield %x : f32 at [%i]
  }
  prim.yield %0 : tensor<?xf32>
}

// -----

// expected-error @below {{holds a nest without a parallel axis}}
prim.kernel @no_parallel_axis(%out: tensor<?xf32>, %n: index, %x: f32) {
  %0 = prim.map [] into %out : tensor<?xf32> -> tensor<?xf32> {
    prim.yield %x : f32 at [%n]
  }
  prim.yield %0 : tensor<?xf32>
}

// -----

// expected-error @below {{holds a reduction without a reduced axis}}
prim.kernel @no_reduced_axis(%out: tensor<?xf32>, %n: index, %x: f32) {
  %0 = prim.reduce add [%n] into %out : tensor<?xf32> -> tensor<?xf32> each {
  ^bb0(%i: index):
    prim.yield %x : f32
  } {
  ^bb0(%i: index, %total: f32):
    prim.yield %total : f32 at [%i]
  }
  prim.yield %0 : tensor<?xf32>
}
