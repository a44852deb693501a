// RUN: tfaot-opt %s --number-checks | FileCheck %s

// Equal messages share a number, and 0 is not printed.
// CHECK:      "too short"{{$}}
// CHECK-NEXT: "too long" {number = 1 : i32}
// CHECK-NEXT: "too short"{{$}}
func.func @main(%a: i1, %b: i1, %c: i1) {
  prim.check %a, "too short"
  prim.check %b, "too long"
  prim.check %c, "too short"
  return
}
