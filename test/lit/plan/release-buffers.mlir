// RUN: tfaot-opt %s --release-buffers | FileCheck %s

// CHECK-LABEL: func.func @main
// CHECK:         %[[WEIGHTS:.*]] = host.allocate
// CHECK:         scf.while
// CHECK:         ^bb0(%[[OLD:.*]]: !host.buffer):
// CHECK:           host.launch
// CHECK-NEXT:      host.release %[[OLD]]
// CHECK-NEXT:      scf.yield
// CHECK-NEXT:    }
// CHECK-NEXT:    host.release %[[WEIGHTS]]
// CHECK-NEXT:    host.output
// CHECK-NEXT:    return
func.func @main(%n: index, %more: i1) {
  %weights = host.allocate [%n]
  %initial = host.allocate [%n]
  %last = scf.while (%state = %initial) : (!host.buffer) -> !host.buffer {
    scf.condition(%more) %state : !host.buffer
  } do {
  ^bb0(%old: !host.buffer):
    %new = host.allocate [%n]
    host.launch @step(%new, %old, %weights) over [%n, %n, %n] work %n
    scf.yield %new : !host.buffer
  }
  host.output 0 is %last [%n]
  return
}
