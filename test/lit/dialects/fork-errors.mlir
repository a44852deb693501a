// RUN: tfaot-opt %s --split-input-file --verify-diagnostics

func.func @forms_disagree(%pays: i1, %a: f32, %b: i32) {
  // expected-error @below {{needs both forms to yield its result types}}
  %0 = prim.fork %pays -> f32 parallel {
    prim.yield %a : f32
  } serial {
    prim.yield %b : i32
  }
  return
}

// -----

func.func @in_a_primitive(%pays: i1, %n: index, %a: f32) {
  %0 = prim.map [%n] -> tensor<?xf32> {
  ^bb0(%i: index):
    // expected-error @below {{must stand in the host program}}
    %1 = prim.fork %pays -> f32 parallel {
      prim.yield %a : f32
    } serial {
      prim.yield %a : f32
    }
    prim.yield %1 : f32
  }
  return
}
