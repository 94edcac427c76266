; Structs, atomics, odd address spaces and intrinsics with rules of their own.
target datalayout = "E-p:16:16-p1:32:32-i32:16"

%pair = type { i32, [2 x { i8, ptr }] }

@table = constant [2 x i16] [i16 1, i16 2]
@far = addrspace(1) global i32 0

define i32 @fields(ptr byval(%pair) %p, i16 signext %i) {
  %slot = alloca %pair
  call void @llvm.lifetime.start.p0(i64 -1, ptr %slot)
  call void @llvm.memcpy.p0.p0.i16(ptr %slot, ptr %p, i16 12, i1 false)
  %at = getelementptr inbounds %pair, ptr %slot, i16 0, i32 1, i16 %i, i32 0
  %byte = load i8, ptr %at, !range !{i8 0, i8 4, i8 8, i8 12}
  call void @llvm.lifetime.end.p0(i64 -1, ptr %slot)
  %wide = zext i8 %byte to i32
  %old = atomicrmw add ptr addrspace(1) @far, i32 %wide seq_cst
  %swap = cmpxchg ptr %p, i32 %old, i32 7 acquire monotonic
  %was = extractvalue { i32, i1 } %swap, 0
  %size = call i32 @llvm.objectsize.i32.p0(ptr %p, i1 false, i1 true, i1 false)
  %sum = add i32 %was, %size
  ret i32 %sum
}

define ptr @addresses(ptr returned %p, <2 x ptr> %ps, i16 %x) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i16 2) ]
  %entry = load atomic i16, ptr getelementptr (i16, ptr @table, i16 1) unordered, align 2
  %qs = getelementptr i8, <2 x ptr> %ps, i16 %entry
  %same = icmp eq <2 x ptr> %qs, %ps
  %bits = bitcast <2 x i1> %same to i2
  %address = ptrtoint ptr %p to i16
  %sum = add i16 %address, ptrtoint (ptr @table to i16)
  %back = inttoptr i16 %sum to ptr
  store volatile i2 %bits, ptr %back
  store { i16, float } { i16 3, float 1.0 }, ptr %p
  ret ptr %p
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare void @llvm.memcpy.p0.p0.i16(ptr, ptr, i16, i1)
declare i32 @llvm.objectsize.i32.p0(ptr, i1, i1, i1)
declare void @llvm.assume(i1)
