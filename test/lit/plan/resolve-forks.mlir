// RUN: tfaot-opt %s --resolve-forks | FileCheck %s --check-prefix=CPU
// RUN: tfaot-opt %s --resolve-forks=gpu | FileCheck %s --check-prefix=GPU

// CPU:      func.func @constant_condition(%{{.*}}: f32, %[[SERIAL:.*]]: f32)
// CPU-NEXT: return %[[SERIAL]]
// GPU:      func.func @constant_condition(%[[PARALLEL:.*]]: f32, %{{.*}}: f32)
// GPU-NEXT:   return %[[PARALLEL]]
func.func @constant_condition(%parallel: f32, %serial: f32) -> f32 {
  %pays = arith.constant true
  %result = prim.fork %pays -> f32 parallel {
    prim.yield %parallel : f32
  } serial {
    prim.yield %serial : f32
  }
  return %result : f32
}

// CPU:      func.func @dynamic_condition(%{{.*}}: i1, %{{.*}}: f32, %[[SERIAL:.*]]: f32)
// CPU-NEXT: return %[[SERIAL]]
// GPU:      func.func @dynamic_condition(%[[PAYS:.*]]: i1,
// GPU-NEXT:   scf.if %[[PAYS]]
// GPU-NOT:    prim.fork
func.func @dynamic_condition(%pays: i1, %parallel: f32, %serial: f32) -> f32 {
  %result = prim.fork %pays -> f32 parallel {
    prim.yield %parallel : f32
  } serial {
    prim.yield %serial : f32
  }
  return %result : f32
}

// CPU-LABEL: func.func @plain_branch
// CPU-NEXT:  scf.if
func.func @plain_branch(%flag: i1, %a: f32, %b: f32) -> f32 {
  %result = scf.if %flag -> f32 {
    scf.yield %a : f32
  } else {
    scf.yield %b : f32
  }
  return %result : f32
}
