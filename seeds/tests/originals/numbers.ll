; Every kind of number, and the casts and intrinsics whose types a mutation must keep in step.

define zeroext i16 @casts(i8 %x, i256 %huge, float %f) {
  %wide = sext i8 %x to i32
  %bits = bitcast float %f to i32
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %wide, i32 %bits)
  %sum = extractvalue { i32, i1 } %pair, 0
  %overflowed = extractvalue { i32, i1 } %pair, 1
  %zeros = call i32 @llvm.ctlz.i32(i32 %sum, i1 true), !range !{i32 0, i32 32}
  %high = lshr i256 %huge, 200
  %low = trunc i256 %high to i32
  %chosen = select i1 %overflowed, i32 %zeros, i32 %low
  %narrow = trunc i32 %chosen to i16
  %swapped = call i16 @llvm.bswap.i16(i16 %narrow)
  ret i16 %swapped
}

define i1 @floats(half %h, x86_fp80 %long, ppc_fp128 %pair) {
  %wide = fpext half %h to double
  %short = fptrunc x86_fp80 %long to double
  %sum = fadd fast double %wide, %short
  %sine = call double @llvm.sin.f64(double %sum)
  %class = call i1 @llvm.is.fpclass.f64(double %sine, i32 96)
  %order = fcmp olt ppc_fp128 %pair, 0xM3FF00000000000000000000000000000
  %both = select i1 %class, i1 %order, i1 false
  ret i1 %both
}

define i8 @lanes(<4 x i8> %v, <vscale x 2 x i16> %s) {
  %turned = shufflevector <4 x i8> %v, <4 x i8> <i8 1, i8 poison, i8 undef, i8 4>, <2 x i32> <i32 3, i32 4>
  %total = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %turned)
  %cleared = and <vscale x 2 x i16> %s, zeroinitializer
  %lane = extractelement <vscale x 2 x i16> %cleared, i8 %total
  %r = trunc i16 %lane to i8
  ret i8 %r
}

declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
declare i32 @llvm.ctlz.i32(i32, i1)
declare i16 @llvm.bswap.i16(i16)
declare double @llvm.sin.f64(double)
declare i1 @llvm.is.fpclass.f64(double, i32)
declare i8 @llvm.vector.reduce.add.v2i8(<2 x i8>)
