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
    host.launch @step(%new, %old, %weights) over [%n, %n, %n] work %n operations %n bytes %n
    scf.yield %new : !host.buffer
  }
  host.output 0 is %last [%n]
  return
}

// What one arm passes on, the other releases.
// CHECK-LABEL: func.func @merge
// CHECK:         %[[A:.*]] = host.allocate
// CHECK:         %[[B:.*]] = host.allocate
// CHECK:         %[[CHOSEN:.*]] = scf.if
// CHECK-NEXT:      host.release %[[B]]
// CHECK-NEXT:      scf.yield %[[A]]
// CHECK:           host.release %[[A]]
// CHECK-NEXT:      scf.yield %[[B]]
// CHECK-NEXT:    }
// CHECK-NEXT:    host.release %[[CHOSEN]]
// CHECK-NEXT:    return
func.func @merge(%n: index, %flag: i1) {
  %a = host.allocate [%n]
  %b = host.allocate [%n]
  %chosen = scf.if %flag -> !host.buffer {
    scf.yield %a : !host.buffer
  } else {
    scf.yield %b : !host.buffer
  }
  return
}
