; RUN: llc < %s -mattr=+sve2 -O2
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = <i1 false, i1 false>; %b = <i8 0, i8 0>
; Expected:  returns <i8 1, i8 1>
; Actual:    returns <i8 -1, i8 -1>
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <2 x i8> @f(<2 x i1> %a, <2 x i8> %b) #0 {
  %v0 = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> zeroinitializer, i32 1, <2 x i1> %a, <2 x i8> %b)
  %v1 = call <2 x i8> @llvm.uadd.sat.v2i8(<2 x i8> %v0, <2 x i8> <i8 1, i8 1>)
  ret <2 x i8> %v1
}

declare <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr>, i32 immarg, <2 x i1>, <2 x i8>)

declare <2 x i8> @llvm.uadd.sat.v2i8(<2 x i8>, <2 x i8>)

attributes #0 = { vscale_range(4,4) }
