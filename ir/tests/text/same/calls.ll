declare noundef range(i32 0, 10) i32 @variadic(ptr captures(address, ret: address, provenance) dereferenceable(4) noalias, ...) #0

declare fastcc void @takes(ptr align 8 byval({ i32, i8 }), float nofpclass(nan pinf), ptr captures(none) initializes((0, 4), (8, 12)) writable)

declare ptr @allocate(i64, i64) #1

declare void @llvm.assume(i1)

declare i32 @llvm.ctlz.i32(i32, i1)

declare void @llvm.lifetime.start.p0(ptr)

declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, <2 x i1>, <2 x i8>)

define i32 @calls(ptr %p, i32 signext %n) {
  %slot = alloca i64, align 8
  call void @llvm.lifetime.start.p0(ptr %slot)
  %1 = tail call i32 (ptr, ...) @variadic(ptr nonnull %p, double 2.000000e+00) #2
  notail call fastcc void @takes(ptr align 8 byval({ i32, i8 }) %p, float 0x3FB99999A0000000, ptr %slot)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "nonnull"(ptr %p) ]
  %2 = call i32 @llvm.ctlz.i32(i32 %n, i1 false)
  %3 = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr align 2 %p, <2 x i1> <i1 true, i1 false>, <2 x i8> undef)
  %4 = call i32 asm sideeffect "mov $1, $0", "=r,r,~{memory}"(i32 %2)
  %5 = call nsz <vscale x 2 x float> %p(<vscale x 2 x float> splat (float 1.000000e+00))
  callbr void asm "", "!i"() to label %on [label %off]

on:
  %6 = musttail call i32 @calls(ptr %p, i32 signext %4)
  ret i32 %6

off:
  ret i32 %1
}

define void @forwards(i8 %n, ...) {
  musttail call void (i8, ...) @forwards(i8 %n, ...)
  ret void
}

attributes #0 = { memory(read, argmem: readwrite, errnomem: write) vscale_range(1,16) }
attributes #1 = { allockind("alloc,zeroed") allocsize(0,1) }
attributes #2 = { cold nounwind }
