source_filename = "caf\C3\A9.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm ".globl marker"

%"class.a::b" = type <{ i8, %0 }>
%0 = type { [2 x i16], {} }
%hidden = type opaque

$group = comdat any

@0 = private unnamed_addr constant [5 x i8] c"a\22\\\0A\00", align 1
@record = linkonce_odr dso_local hidden global %"class.a::b" <{ i8 1, %0 zeroinitializer }>, section ".data.x", comdat($group), align 4, !note !0
@outside = external thread_local(initialexec) addrspace(3) global %hidden
@maybe = extern_weak global i32
@wide = global i200 -1234567890123456789012345678901234567890
@floats = global { half, bfloat, float, x86_fp80, fp128, ppc_fp128 } { half 0xH3C00, bfloat 0xR3F80, float 0x7FF0000020000000, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@lanes = global <2 x i32> splat (i32 3)
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @record to i64), i64 ptrtoint (ptr @wide to i64)) to i32)
@table = constant [3 x ptr] [ptr getelementptr inbounds inrange(0, 4) (i8, ptr @0, i64 1), ptr no_cfi @resolve, ptr dso_local_equivalent @resolve] #0
@llvm.used = appending global [1 x ptr] [ptr @wide], section "llvm.metadata"
@other = weak alias i8, getelementptr (i8, ptr @wide, i64 1)
@chosen = ifunc void (), ptr @resolve

define internal ptr @resolve() unnamed_addr #1 section ".text.x" align 16 gc "shadow-stack" prefix i32 7 {
  ret ptr null
}

attributes #0 = { "bss-section"="zeros" }
attributes #1 = { alignstack=8 nounwind uwtable(sync) "frame-pointer"="all" }

!named = !{!0}

!0 = distinct !{!0, null, !"text", ptr @wide, !{i1 true}}
