// ASan cannot start under a cap on the address space.
// UNSUPPORTED: asan
// RUN: echo precious > %t
// RUN: not sh -c 'ulimit -v 200000; exec hlolite-opt %s --emit=hlo -o %t' 2>&1 | FileCheck %s
// RUN: grep -x precious %t
// CHECK: error: out of memory
func.func @main() -> tensor<8192x8192xf32> {
  %0 = hlolite.constant dense<0.123456> : tensor<8192x8192xf32>
  return %0 : tensor<8192x8192xf32>
}
