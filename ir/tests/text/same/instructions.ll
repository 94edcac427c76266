%pair = type { i32, <2 x float> }

define i32 @arithmetic(i32 %a, i64 %b, double %x, <4 x i8> %v) {
  %1 = add nuw nsw i32 %a, -7
  %2 = udiv exact i32 %1, 3
  %3 = or disjoint i32 %2, %a
  %4 = zext nneg i32 %3 to i64
  %5 = trunc nuw i64 %4 to i1
  %6 = icmp samesign ult i64 %4, %b
  %7 = fadd fast double %x, 1.500000e+00
  %8 = fneg nnan nsz double %7
  %9 = fcmp ninf uno double %8, 0x7FF8000000000000
  %10 = select nnan i1 %9, double %7, double -0.000000e+00
  %11 = fptrunc contract double %10 to float
  %12 = bitcast float %11 to <4 x i8>
  %13 = shufflevector <4 x i8> %12, <4 x i8> %v, <3 x i32> <i32 7, i32 poison, i32 0>
  %14 = insertelement <3 x i8> %13, i8 1, i64 2
  %15 = extractelement <3 x i8> %14, i32 %a
  %16 = freeze i8 %15
  %17 = insertvalue %pair poison, i32 %3, 0
  %18 = extractvalue %pair %17, 0
  ret i32 %18
}

define void @memory(ptr %p, ptr addrspace(1) %q, i64 %n, <2 x i64> %offsets) {
  %slot = alloca %pair, align 8
  %many = alloca i16, i64 %n, align 2
  %field = getelementptr inbounds nuw %pair, ptr %slot, i64 0, i32 1, i64 %n
  %lanes = getelementptr nusw i8, ptr %p, <2 x i64> %offsets
  %value = load volatile i32, ptr addrspace(1) %q, align 4, !range !0, !noundef !1
  %pointer = load ptr, ptr %p, align 8, !nonnull !1, !align !2
  store atomic i32 %value, ptr %field syncscope("agent") release, align 4
  %old = atomicrmw volatile uinc_wrap ptr %p, i32 1 monotonic, align 4
  %swap = cmpxchg weak ptr %p, i32 %old, i32 0 acq_rel acquire, align 4
  fence seq_cst
  %flat = addrspacecast ptr addrspace(1) %q to ptr
  %address = ptrtoaddr ptr %flat to i64
  %next = va_arg ptr %p, i32
  ret void
}

define i8 @flow(i8 %n, i1 %c) {
entry:
  br i1 %c, label %loop, label %"odd name", !prof !3

loop:
  %i = phi i8 [ 0, %entry ], [ %step, %loop ], [ %step, %loop ]
  %step = add i8 %i, 1
  switch i8 %step, label %loop [
    i8 1, label %loop
    i8 -1, label %0
  ]

"odd name":
  indirectbr ptr blockaddress(@flow, %0), [label %0, label %never]

0:
  ret i8 %n

never:
  unreachable
}

!0 = !{i32 0, i32 2, i32 5, i32 9}
!1 = !{}
!2 = !{i64 16}
!3 = !{!"branch_weights", i32 9, i32 1}
