; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 17 18 19 20 21 22

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 0; %b = ptr mem0+64
; Expected:  leaves the bytes [08 00 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [poison 00 00 00 00 00 00 00] at mem0+64
; At fault:  %v5 = call range(i8 0, 9) i8 @llvm.cttz.i8(i8 %a, i1 true) ; poison is born here: the operand is one that the call rules out

define i8 @f(i8 %a, ptr %b) {
  %v0 = icmp ne i8 %a, 0
  %v1 = sub i8 0, %a
  %v2 = and i8 %v1, %a
  %v3 = call i8 @llvm.ctlz.i8(i8 %v2, i1 true)
  %v4 = xor i8 %v3, 7
  %v5 = select i1 %v0, i8 %v4, i8 8
  store i8 %v5, ptr %b, align 1
  ret i8 %v3
}

declare i8 @llvm.ctlz.i8(i8, i1)
