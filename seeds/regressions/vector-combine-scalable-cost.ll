; RUN: opt < %s -passes=vector-combine -S
; Fails on: 15 16 19 22

; Found by misfold: crash in vector-combine, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Invalid size request on a scalable vector.
; Frame:     llvm::TypeSize::operator unsigned long
; Frame:     llvm::VectorCombinePass::run

target triple = "x86_64-unknown-linux-gnu"

define void @f() {
  %v0 = insertelement <vscale x 2 x i8> zeroinitializer, i8 0, i8 0
  %v1 = icmp eq <vscale x 2 x i8> %v0, zeroinitializer
  ret void
}
