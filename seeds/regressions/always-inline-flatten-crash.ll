; RUN: opt < %s -passes=always-inline -S
; Fails on: 23

; Found by misfold: crash in always-inline, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::AlwaysInlinerPass::run

define internal void @f() #0 {
  ret void
}

define void @f1() {
  call void @f2()
  ret void
}

define void @f2() #1 {
  %v0 = load float, ptr null, align 4
  %v1 = fcmp oeq float %v0, 0.000000e+00
  ret void
}

attributes #0 = { alwaysinline flatten }
attributes #1 = { alwaysinline }
