; RUN: misfold opt -S -passes=print-predicateinfo %s

define i8 @branch_then_assume(i8 %x, i8 %y) {
entry:
  %small = icmp ult i8 %x, 9
  br i1 %small, label %then, label %else
then:
  %differ = icmp ne i8 %x, %y
  call void @llvm.assume(i1 %differ)
  ret i8 %x
else:
  ret i8 %y
}

; Case 1 holds in a block and case 2 only on its edge. The others share their targets.
define i8 @switch(i8 %x) {
entry:
  switch i8 %x, label %default [ i8 1, label %one
                                 i8 2, label %join
                                 i8 3, label %shared
                                 i8 4, label %shared
                                 i8 5, label %default ]
one:
  br label %join
shared:
  br label %join
default:
  br label %join
join:
  %r = phi i8 [ %x, %entry ], [ %x, %one ], [ %x, %shared ], [ %x, %default ]
  ret i8 %r
}

declare void @llvm.assume(i1)
