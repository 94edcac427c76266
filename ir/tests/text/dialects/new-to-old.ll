;; input
declare void @reads(ptr captures(none)) memory(argmem: read)
define <2 x i8> @f(ptr %p, <2 x i1> %m, ...) {
  %slot = alloca [3 x i32]
  call void @llvm.lifetime.start(ptr %slot)
  call void @llvm.va_start.p0(ptr %slot)
  %v = call <2 x i8> @llvm.masked.load(ptr align 2 %p, <2 x i1> %m, <2 x i8> splat (i8 1))
  %r = call <2 x i8> @llvm.vector.reverse(<2 x i8> %v)
  %s = shufflevector <2 x i8> %r, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>
  store <vscale x 1 x i8> splat (i8 5), ptr %p
  ret <2 x i8> %s
}
;; dialect
; 23
;; print 15
declare void @reads(ptr nocapture) #0

define <2 x i8> @f(ptr %p, <2 x i1> %m, ...) {
  %slot = alloca [3 x i32], align 4
  call void @llvm.lifetime.start.p0(i64 12, ptr %slot)
  call void @llvm.va_start(ptr %slot)
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 2, <2 x i1> %m, <2 x i8> <i8 1, i8 1>)
  %r = call <2 x i8> @llvm.experimental.vector.reverse.v2i8(<2 x i8> %v)
  %s = shufflevector <2 x i8> %r, <2 x i8> poison, <2 x i32> <i32 1, i32 undef>
  store <vscale x 1 x i8> shufflevector (<vscale x 1 x i8> insertelement (<vscale x 1 x i8> poison, i8 5, i64 0), <vscale x 1 x i8> poison, <vscale x 1 x i32> zeroinitializer), ptr %p, align 1
  ret <2 x i8> %s
}

declare void @llvm.lifetime.start.p0(i64 immarg, ptr)

declare void @llvm.va_start(ptr)

declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32 immarg, <2 x i1>, <2 x i8>)

declare <2 x i8> @llvm.experimental.vector.reverse.v2i8(<2 x i8>)

attributes #0 = { argmemonly readonly }
;; print 19
declare void @reads(ptr nocapture) #0

define <2 x i8> @f(ptr %p, <2 x i1> %m, ...) {
  %slot = alloca [3 x i32], align 4
  call void @llvm.lifetime.start.p0(i64 12, ptr %slot)
  call void @llvm.va_start.p0(ptr %slot)
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 2, <2 x i1> %m, <2 x i8> <i8 1, i8 1>)
  %r = call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %v)
  %s = shufflevector <2 x i8> %r, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>
  store <vscale x 1 x i8> shufflevector (<vscale x 1 x i8> insertelement (<vscale x 1 x i8> poison, i8 5, i64 0), <vscale x 1 x i8> poison, <vscale x 1 x i32> zeroinitializer), ptr %p, align 1
  ret <2 x i8> %s
}

declare void @llvm.lifetime.start.p0(i64 immarg, ptr)

declare void @llvm.va_start.p0(ptr)

declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32 immarg, <2 x i1>, <2 x i8>)

declare <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8>)

attributes #0 = { memory(argmem: read) }
;; print 22
declare void @reads(ptr captures(none)) #0

define <2 x i8> @f(ptr %p, <2 x i1> %m, ...) {
  %slot = alloca [3 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.va_start.p0(ptr %slot)
  %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr align 2 %p, <2 x i1> %m, <2 x i8> splat (i8 1))
  %r = call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %v)
  %s = shufflevector <2 x i8> %r, <2 x i8> poison, <2 x i32> <i32 1, i32 poison>
  store <vscale x 1 x i8> splat (i8 5), ptr %p, align 1
  ret <2 x i8> %s
}

declare void @llvm.lifetime.start.p0(ptr)

declare void @llvm.va_start.p0(ptr)

declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, <2 x i1>, <2 x i8>)

declare <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8>)

attributes #0 = { memory(argmem: read) }
;; input
define i64 @f(i32 range(i32 0, 9) %a, ptr captures(address) %p) memory(read, argmem: readwrite) {
  %o = or disjoint i32 %a, 16
  %z = zext nneg i32 %o to i64
  store ptr getelementptr inbounds nuw (i8, ptr @f, i64 1), ptr %p
  ret i64 %z
}
;; dialect
; 23
;; print 16
; LLVM 16 cannot express the attribute `range`, which is new in LLVM 19 (line 1)
;; print 19
; LLVM 19 cannot express the attribute `captures(address)`, which is new in LLVM 21 (line 1)
;; weaken 15
; dropped `disjoint` on `or`
; dropped `nneg` on `zext`
; dropped `nuw` on `getelementptr`
; dropped part of the attribute `memory`
; dropped the attribute `captures`
; dropped the attribute `range`
define i64 @f(i32 %a, ptr %p) {
  %o = or i32 %a, 16
  %z = zext i32 %o to i64
  store ptr getelementptr inbounds (i8, ptr @f, i64 1), ptr %p, align 8
  ret i64 %z
}
;; weaken 19
; dropped the attribute `captures`
define i64 @f(i32 range(i32 0, 9) %a, ptr %p) #0 {
  %o = or disjoint i32 %a, 16
  %z = zext nneg i32 %o to i64
  store ptr getelementptr inbounds nuw (i8, ptr @f, i64 1), ptr %p, align 8
  ret i64 %z
}

attributes #0 = { memory(read, argmem: readwrite) }
;; input
define i1 @f(i8 %a) {
  %c = icmp samesign ult i8 %a, 3
  ret i1 %c
}
;; dialect
; 23
;; print 19
; LLVM 19 cannot express the flag `samesign` on `icmp`, which is new in LLVM 20 (line 2)
;; input
define i2 @f(i8 %a) {
  %c = call i2 @llvm.scmp.i2.i8(i8 %a, i8 3)
  ret i2 %c
}
;; weaken 16
; LLVM 16 cannot express the intrinsic `llvm.scmp.i2.i8`, which is new in LLVM 19
;; input
declare void @sets_errno() memory(errnomem: write)
declare void @anything() memory(readwrite)
;; dialect
; 23
;; print 15
; LLVM 15 cannot express the attribute `memory(write, argmem: none, inaccessiblemem: none)`, which is new in LLVM 16 (line 1)
;; print 19
declare void @sets_errno() #0

declare void @anything() #1

attributes #0 = { memory(write, argmem: none, inaccessiblemem: none) }
attributes #1 = { memory(readwrite) }
