// RUN: tfaot-opt %s --plan-arena | FileCheck %s
// RUN: tfaot-opt %s --plan-arena=segment-bytes=1500 | FileCheck %s --check-prefix=SMALL

// The third buffer reuses the first one's place, and a dynamic size stays with the pool.
// CHECK:      host.arena 0 at 0 bytes 1024
// CHECK-NEXT: host.arena 0 at 1024 bytes 1024
// CHECK-NEXT: host.arena 0 at 0 bytes 1024
// CHECK-NEXT: host.allocate
// CHECK-NEXT: host.release
// CHECK-NEXT: return

// SMALL:      host.arena 0 at 0
// SMALL-NEXT: host.arena 1 at 0
// SMALL-NEXT: host.arena 0 at 0
func.func @main(%dynamic: index) {
  %size = arith.constant 1000 : index
  %first = host.allocate [%size]
  %second = host.allocate [%size]
  host.release %first
  %third = host.allocate [%size]
  %fourth = host.allocate [%dynamic]
  host.release %second
  host.release %third
  host.release %fourth
  return
}
