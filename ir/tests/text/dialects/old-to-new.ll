;; input
%list = type { %list*, %inner, void (%list)* }
%inner = type { i8 addrspace(1)* }
@head = global %list zeroinitializer
@bytes = global i8* bitcast (%list* @head to i8*)
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* nocapture, i8* nocapture readonly, i64, i1) argmemonly nounwind
declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)
declare i64 @llvm.objectsize.i64.p0i8(i8*, i1, i1, i1)
declare i64 @llvm.objectsize.i64.p0s_struct.lists(%list*, i1, i1, i1)
define void @f(i8* %p) #0 {
  %slot = alloca i32
  %raw = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %raw)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %raw, i8* %p, i64 4, i1 false)
  %size = call i64 @llvm.objectsize.i64.p0s_struct.lists(%list* @head, i1 0, i1 0, i1 0)
  ret void
}
attributes #0 = { readonly inaccessiblememonly align=4 }
;; dialect
; 15
;; print 22
%list = type { ptr, %inner, ptr }
%inner = type { ptr addrspace(1) }

@head = global %list zeroinitializer
@bytes = global ptr @head

declare void @llvm.memcpy.p0.p0.i64(ptr captures(none), ptr captures(none) readonly, i64, i1) #0

declare void @llvm.lifetime.start.p0(ptr captures(none))

declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)

define void @f(ptr %p) #1 align 4 {
  %slot = alloca i32, align 4
  %raw = bitcast ptr %slot to ptr
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr %raw, ptr %p, i64 4, i1 false)
  %size = call i64 @llvm.objectsize.i64.p0(ptr @head, i1 false, i1 false, i1 false)
  ret void
}

attributes #0 = { memory(argmem: readwrite) nounwind }
attributes #1 = { memory(inaccessiblemem: read) }
;; input
declare void @llvm.lifetime.start.p0(i64, ptr)
define void @f() {
  %slot = alloca i64
  %whole = alloca i8
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  call void @llvm.lifetime.start.p0(i64 -1, ptr %whole)
  ret void
}
;; dialect
; 21
;; print 19
declare void @llvm.lifetime.start.p0(i64 immarg, ptr)

define void @f() {
  %slot = alloca i64, align 8
  %whole = alloca i8, align 1
  call void @llvm.lifetime.start.p0(i64 4, ptr %slot)
  call void @llvm.lifetime.start.p0(i64 1, ptr %whole)
  ret void
}
;; print 22
; LLVM 22 cannot express a lifetime marker for part of an object (line 5)
;; weaken 22
; dropped lifetime markers
declare void @llvm.lifetime.start.p0(ptr)

define void @f() {
  %slot = alloca i64, align 8
  %whole = alloca i8, align 1
  ret void
}
;; input
@g = global i8 0
define i64 @f(i1 %c) {
entry:
  br i1 %c, label %done, label %done
done:
  %v = phi i64 [ zext (i1 icmp ult (ptr @g, ptr @f) to i64), %entry ], [ zext (i1 icmp ult (ptr @g, ptr @f) to i64), %entry ]
  ret i64 %v
}
;; dialect
; 17
;; print 16
@g = global i8 0

define i64 @f(i1 %c) {
entry:
  br i1 %c, label %done, label %done

done:
  %v = phi i64 [ zext (i1 icmp ult (ptr @g, ptr @f) to i64), %entry ], [ zext (i1 icmp ult (ptr @g, ptr @f) to i64), %entry ]
  ret i64 %v
}
;; print 22
@g = global i8 0

define i64 @f(i1 %c) {
entry:
  %0 = icmp ult ptr @g, @f
  %1 = zext i1 %0 to i64
  br i1 %c, label %done, label %done

done:
  %v = phi i64 [ %1, %entry ], [ %1, %entry ]
  ret i64 %v
}
;; input
@g = global i64 lshr (i64 ptrtoint (ptr @g to i64), i64 1)
;; print 19
; LLVM 19 cannot express `lshr` as a constant expression (line 1)
;; input
declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i32, i1)
declare i8 @llvm.experimental.vector.reduce.add.v2i8(<2 x i8>)
declare i8 @llvm.ctlz.i8(i8)
define i8 @f(i8*, <2x i8>) {
  call void @llvm.memset.p0i8.i32(i8* %0, i8 255, i32 u0x10, i32 4, i1 0)
  %7 = call i8 @llvm.experimental.vector.reduce.add.v2i8(<2 x i8> %1) /* a gap */
  call i8 @llvm.ctlz.i8(i8 %7)
  store half 1.5, half* null
  ret i8 %8
}
;; print 22
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

declare i8 @llvm.vector.reduce.add.v2i8(<2 x i8>)

declare i8 @llvm.ctlz.i8(i8, i1)

define i8 @f(ptr %0, <2 x i8> %1) {
  call void @llvm.memset.p0.i32(ptr align 4 %0, i8 -1, i32 16, i1 false)
  %3 = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %1)
  %4 = call i8 @llvm.ctlz.i8(i8 %3, i1 false)
  store half 0xH3E00, ptr null, align 2
  ret i8 %4
}
