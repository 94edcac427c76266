;; input
@bits = global float f0x4B800001
@wide = global fp128 f0x3FFF0000000000000000000000000001
@pair = global ppc_fp128 f0x3C900000000000003FF0000000000000
@odd = global x86_fp80 f0x3FFF0000000000000001
@tenth = global float 1.000000e-01
@half = global half 9.997550e-02
@quad = global fp128 1.000000e-01
@long = global x86_fp80 1.500000e+00
@double = global ppc_fp128 0.1
@hex = global float -0x1.8p+1
@special = global [5 x float] [float +inf, float -inf, float -qnan, float +nan(0x5), float -snan(0x5)]
@nan = global x86_fp80 +nan(0x1)
;; dialect
; 23
;; print 22
@bits = global float 0x4170000020000000
@wide = global fp128 0xL00000000000000013FFF000000000000
@pair = global ppc_fp128 0xM3FF00000000000003C90000000000000
@odd = global x86_fp80 0xK3FFF0000000000000001
@tenth = global float 0x3FB99999A0000000
@half = global half 0xH2E66
@quad = global fp128 0xL999999999999999A3FFB999999999999
@long = global x86_fp80 0xK3FFFC000000000000000
@double = global ppc_fp128 0xM3FB999999999999ABC5999999999999A
@hex = global float -3.000000e+00
@special = global [5 x float] [float 0x7FF0000000000000, float 0xFFF0000000000000, float 0xFFF8000000000000, float 0x7FF80000A0000000, float 0xFFF00000A0000000]
@nan = global x86_fp80 0xK7FFFC000000000000001
;; print 23
@bits = global float f0x4B800001
@wide = global fp128 f0x3FFF0000000000000000000000000001
@pair = global ppc_fp128 f0x3C900000000000003FF0000000000000
@odd = global x86_fp80 f0x3FFF0000000000000001
@tenth = global float f0x3DCCCCCD
@half = global half f0x2E66
@quad = global fp128 1.000000e-01
@long = global x86_fp80 1.500000e+00
@double = global ppc_fp128 f0xBC5999999999999A3FB999999999999A
@hex = global float -3.000000e+00
@special = global [5 x float] [float +inf, float -inf, float -qnan, float +nan(0x5), float -snan(0x5)]
@nan = global x86_fp80 +nan(0x1)
;; input
@old = global float 0x3FB99999A0000000
;; dialect
; 22
;; print 23
@old = global float f0x3DCCCCCD
;; input
target datalayout = "e-po1:32:32-pz2:32:32-p3(shared):32:32"
module asm
    "nop"
    "nop"
module asm(target_features: "+sse2")
    "pause"
@text = constant [2 x b8] c"hi"
@shared = global ptr addrspace("shared") null
define <2 x b8> @f(ptr %p, b64 %b, <2 x i8> %v, <2 x i1> %m) noipa flatten nooutline align 4 prefalign(32) {
  %q = bitcast b64 %b to ptr
  store b1 1, ptr %q
  %a = atomicrmw volatile elementwise add ptr %p, <2 x i8> %v monotonic
  %c = atomicrmw add ptr %p, <2 x i8> %v monotonic
  %d = atomicrmw fminimumnum ptr %p, float 1.0 monotonic
  %e = call <2 x i8> @llvm.masked.udiv(<2 x i8> %v, <2 x i8> %a, <2 x i1> %m)
  %g = call <2 x i8> @llvm.pdep(<2 x i8> %v, <2 x i8> %e)
  %h = call i8 @llvm.experimental.vector.extract.last.active(<2 x i8> %g, <2 x i1> %m, i8 0)
  ret <2 x b8> splat (b8 1)
}
;; print 22
; LLVM 22 cannot express the type `b8`, which is new in LLVM 23 (line 7)
;; print 23
target datalayout = "e-po1:32:32-pz2:32:32-p3(shared):32:32"
module asm "nop"
module asm "nop"
module asm(target_features: "+sse2") "pause"

@text = constant [2 x b8] [b8 104, b8 105]
@shared = global ptr addrspace(3) null

define <2 x b8> @f(ptr %p, b64 %b, <2 x i8> %v, <2 x i1> %m) #0 align 4 prefalign(32) {
  %q = bitcast b64 %b to ptr
  store b1 -1, ptr %q, align 1
  %a = atomicrmw volatile elementwise add ptr %p, <2 x i8> %v monotonic, align 2
  %c = atomicrmw add ptr %p, <2 x i8> %v monotonic, align 2
  %d = atomicrmw fminimumnum ptr %p, float 1.000000e+00 monotonic, align 4
  %e = call <2 x i8> @llvm.masked.udiv.v2i8(<2 x i8> %v, <2 x i8> %a, <2 x i1> %m)
  %g = call <2 x i8> @llvm.pdep.v2i8(<2 x i8> %v, <2 x i8> %e)
  %h = call i8 @llvm.experimental.vector.extract.last.active.v2i8(<2 x i8> %g, <2 x i1> %m, i8 0)
  ret <2 x b8> splat (b8 1)
}

declare <2 x i8> @llvm.masked.udiv.v2i8(<2 x i8>, <2 x i8>, <2 x i1>)

declare <2 x i8> @llvm.pdep.v2i8(<2 x i8>, <2 x i8>)

declare i8 @llvm.experimental.vector.extract.last.active.v2i8(<2 x i8>, <2 x i1>, i8)

attributes #0 = { flatten noipa nooutline }
;; input
declare void @g() memory(read, target_mem: none) denormal_fpenv(float: positivezero|dynamic)
define float @f(ptr dead_on_return(4) %p, i8 %x, <2 x i1> %m) denormal_fpenv(preservesign|ieee, float: dynamic) prefalign(8) {
  %a = uitofp ninf nneg i8 %x to float
  %b = load float, ptr %p, !nofpclass !{i32 3}
  %c = call <2 x i8> @llvm.masked.expandload.v2i8.p0(ptr %p, <2 x i1> %m, <2 x i8> poison)
  ret float %a
}
;; print 22
; LLVM 22 cannot express `dead_on_return` with a size, which is new in LLVM 23 (line 2)
;; weaken 22
; dropped `!nofpclass`
; dropped `ninf` on `uitofp`
; dropped `prefalign`
; dropped the attribute `dead_on_return`
; dropped the attribute `denormal_fpenv`
declare void @g() #0

define float @f(ptr %p, i8 %x, <2 x i1> %m) {
  %a = uitofp nneg i8 %x to float
  %b = load float, ptr %p, align 4
  %c = call <2 x i8> @llvm.masked.expandload.v2i8(ptr %p, <2 x i1> %m, <2 x i8> poison)
  ret float %a
}

declare <2 x i8> @llvm.masked.expandload.v2i8(ptr, <2 x i1>, <2 x i8>)

attributes #0 = { memory(read, target_mem0: none, target_mem1: none) }
;; print 23
declare void @g() #0

define float @f(ptr dead_on_return(4) %p, i8 %x, <2 x i1> %m) #1 prefalign(8) {
  %a = uitofp ninf nneg i8 %x to float
  %b = load float, ptr %p, align 4, !nofpclass !0
  %c = call <2 x i8> @llvm.masked.expandload.v2i8.p0(ptr %p, <2 x i1> %m, <2 x i8> poison)
  ret float %a
}

declare <2 x i8> @llvm.masked.expandload.v2i8.p0(ptr, <2 x i1>, <2 x i8>)

attributes #0 = { denormal_fpenv(float: positivezero|dynamic) memory(read, target_mem: none) }
attributes #1 = { denormal_fpenv(preservesign|ieee, float: dynamic) }

!0 = !{i32 3}
;; input
define void @f(ptr %p) {
  call void @llvm.assume(i1 true) [ "nofree"(ptr %p), "nonnull"(ptr %p) ]
  ret void
}
;; dialect
; 22
;; print 23
; LLVM 23 cannot express an assumption of `nofree`, which ends with LLVM 22 (line 2)
;; weaken 23
; dropped assumptions of `nofree`
define void @f(ptr %p) {
  call void @llvm.assume(i1 true) [ "ignore"(ptr %p), "nonnull"(ptr %p) ]
  ret void
}

declare void @llvm.assume(i1)
;; input
define void @f(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %exit, !llvm.loop !0
exit:
  ret void
}
!0 = distinct !{!0, !1, !2, !3}
!1 = !{!"llvm.loop.distribute.enable", i1 true}
!2 = !{!"llvm.loop.vectorize.enable", i1 false}
!3 = !{!"llvm.loop.vectorize.width", i32 4}
;; print 24
define void @f(i1 %c) {
entry:
  br label %loop

loop:
  br i1 %c, label %loop, label %exit, !llvm.loop !0

exit:
  ret void
}

!0 = distinct !{!0, !1, !2, !3}
!1 = !{!"llvm.loop.distribute.enable"}
!2 = !{!"llvm.loop.vectorize.disable"}
!3 = !{!"llvm.loop.vectorize.width", i32 4}
;; input
define i8 @f(ptr addrspace(3) nofreeobj %p, i8 %x) {
  %q = addrspacecast nonnull ptr addrspace(3) %p to ptr
  %v = load atomic elementwise <2 x i8>, ptr %q monotonic, align 2
  %r = call i8 @llvm.umulh.i8(i8 %x, i8 %x)
  ret i8 %r
}
;; dialect
; 24
;; print 23
; LLVM 23 cannot express the attribute `nofreeobj`, which is new in LLVM 24 (line 1)
;; print 25
define i8 @f(ptr addrspace(3) nofreeobj %p, i8 %x) {
  %q = addrspacecast nonnull ptr addrspace(3) %p to ptr
  %v = load atomic elementwise <2 x i8>, ptr %q monotonic, align 2
  %r = call i8 @llvm.umulh.i8(i8 %x, i8 %x)
  ret i8 %r
}

declare i8 @llvm.umulh.i8(i8, i8)
