// RUN: tfaot-opt %s --split-input-file --verify-diagnostics

func.func @nest_in_serial_loop(%n: index, %x: f32, %init: tensor<?xf32>) {
  // expected-error @below {{holds a nest, which only a group may}}
  %0 = prim.serial [%n] into %init : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%tile: index, %buffer: tensor<?xf32>):
    %1 = prim.map [%n] into %buffer : tensor<?xf32> -> tensor<?xf32> {
    ^bb0(%i: index):
      prim.yield %x : f32 at [%i]
    }
    prim.yield
  }
  return
}

// -----

func.func @other_result_type(%n: index, %x: f32, %init: tensor<?xf32>) {
  // expected-error @below {{needs results of its inits' types}}
  %0 = prim.group [%n] into %init : tensor<?xf32> -> tensor<?xi32> {
  ^bb0(%tile: index, %buffer: tensor<?xf32>):
    %1 = prim.map [%n] into %buffer : tensor<?xf32> -> tensor<?xf32> {
    ^bb0(%i: index):
      prim.yield %x : f32 at [%i]
    }
    prim.yield %1 : tensor<?xf32>
  }
  return
}

// -----

func.func @no_tile_index(%n: index, %x: f32, %init: tensor<?xf32>) {
  // expected-error @below {{needs a body with 2 arguments}}
  %0 = prim.group [%n] into %init : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%buffer: tensor<?xf32>):
    %1 = prim.map [%n] into %buffer : tensor<?xf32> -> tensor<?xf32> {
    ^bb0(%i: index):
      prim.yield %x : f32 at [%i]
    }
    prim.yield %1 : tensor<?xf32>
  }
  return
}

// -----

func.func @no_members(%n: index, %x: f32, %init: tensor<?xf32>) {
  // expected-error @below {{has no members}}
  %0 = prim.group [%n] into %init : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%tile: index, %buffer: tensor<?xf32>):
    prim.yield %buffer : tensor<?xf32>
  }
  return
}

// -----

func.func @writes_outer_tensor(%n: index, %x: f32, %init: tensor<?xf32>) {
  // expected-error @below {{has a member that writes neither a buffer nor a static 'prim.empty'}}
  %0 = prim.group [%n] into %init : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%tile: index, %buffer: tensor<?xf32>):
    %1 = prim.map [%n] into %init : tensor<?xf32> -> tensor<?xf32> {
    ^bb0(%i: index):
      prim.yield %x : f32 at [%i]
    }
    prim.yield %1 : tensor<?xf32>
  }
  return
}

// -----

func.func @dynamic_scratch(%n: index, %x: f32, %init: tensor<?xf32>) {
  // expected-error @below {{has a member that writes neither a buffer nor a static 'prim.empty'}}
  %0 = prim.group [%n] into %init : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%tile: index, %buffer: tensor<?xf32>):
    %scratch = prim.empty[%n] -> tensor<?xf32>
    %1 = prim.map [%n] into %scratch : tensor<?xf32> -> tensor<?xf32> {
    ^bb0(%i: index):
      prim.yield %x : f32 at [%i]
    }
    %2 = prim.map [%n] into %buffer : tensor<?xf32> -> tensor<?xf32> {
    ^bb0(%i: index):
      prim.yield %x : f32 at [%i]
    }
    prim.yield %2 : tensor<?xf32>
  }
  return
}

// -----

func.func @yields_buffer(%n: index, %x: f32, %init: tensor<?xf32>) {
  // expected-error @below {{must yield, for each buffer, the member that writes it}}
  %0 = prim.group [%n] into %init : tensor<?xf32> -> tensor<?xf32> {
  ^bb0(%tile: index, %buffer: tensor<?xf32>):
    %1 = prim.map [%n] into %buffer : tensor<?xf32> -> tensor<?xf32> {
    ^bb0(%i: index):
      prim.yield %x : f32 at [%i]
    }
    prim.yield %buffer : tensor<?xf32>
  }
  return
}
