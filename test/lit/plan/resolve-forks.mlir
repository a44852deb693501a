// RUN: tfaot-opt %s --resolve-forks | FileCheck %s --check-prefix=NARROW
// RUN: tfaot-opt %s --resolve-forks=wide | FileCheck %s --check-prefix=WIDE

// NARROW:      func.func @fixed(%{{.*}}: f32, %[[SERIAL:.*]]: f32)
// NARROW-NEXT: return %[[SERIAL]]
// WIDE:        func.func @fixed(%[[PARALLEL:.*]]: f32, %{{.*}}: f32)
// WIDE-NEXT:   return %[[PARALLEL]]
func.func @fixed(%parallel: f32, %serial: f32) -> f32 {
  %pays = arith.constant true
  %result = scf.if %pays -> f32 {
    scf.yield %parallel : f32
  } else {
    scf.yield %serial : f32
  } {prim.fork}
  return %result : f32
}

// NARROW:      func.func @open(%{{.*}}: i1, %{{.*}}: f32, %[[SERIAL:.*]]: f32)
// NARROW-NEXT: return %[[SERIAL]]
// WIDE:        func.func @open(%[[PAYS:.*]]: i1,
// WIDE-NEXT:   scf.if %[[PAYS]]
// WIDE-NOT:    prim.fork
func.func @open(%pays: i1, %parallel: f32, %serial: f32) -> f32 {
  %result = scf.if %pays -> f32 {
    scf.yield %parallel : f32
  } else {
    scf.yield %serial : f32
  } {prim.fork}
  return %result : f32
}

// NARROW-LABEL: func.func @plain_branch
// NARROW-NEXT:  scf.if
func.func @plain_branch(%flag: i1, %a: f32, %b: f32) -> f32 {
  %result = scf.if %flag -> f32 {
    scf.yield %a : f32
  } else {
    scf.yield %b : f32
  }
  return %result : f32
}
