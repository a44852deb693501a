// RUN: tfaot-opt %s --bypass-loops | FileCheck %s

// CHECK:      func.func @captured(%[[STEP:.*]]: f32, %{{.*}}: f32)
// CHECK:      %[[LAST:.*]]:2 = scf.while {{.*}} : (i1, f32) -> (i1, f32)
// CHECK:        arith.addf %{{.*}}, %[[STEP]]
// CHECK:      return %[[STEP]], %[[LAST]]#1
func.func @captured(%step: f32, %limit: f32) -> (f32, f32) {
  %true = arith.constant true
  %last:3 = scf.while (%a = %true, %b = %step, %c = %step) : (i1, f32, f32) -> (i1, f32, f32) {
    scf.condition(%a) %a, %b, %c : i1, f32, f32
  } do {
  ^bb0(%on: i1, %same: f32, %sum: f32):
    %next = arith.addf %sum, %same : f32
    %more = arith.cmpf olt, %next, %limit : f32
    scf.yield %more, %same, %next : i1, f32, f32
  }
  return %last#1, %last#2 : f32, f32
}

// CHECK-LABEL: func.func @swapped
// CHECK:       scf.while {{.*}} : (i1, f32, f32) -> (i1, f32, f32)
func.func @swapped(%x: f32, %y: f32) -> f32 {
  %true = arith.constant true
  %last:3 = scf.while (%a = %true, %b = %x, %c = %y) : (i1, f32, f32) -> (i1, f32, f32) {
    scf.condition(%a) %a, %b, %c : i1, f32, f32
  } do {
  ^bb0(%on: i1, %one: f32, %other: f32):
    %more = arith.cmpf olt, %one, %other : f32
    scf.yield %more, %other, %one : i1, f32, f32
  }
  return %last#1 : f32
}
