define i8 @f(i8 %x) {
entry:
  %c = icmp ne i8 %x, 5
  call void @llvm.assume(i1 %c)
  ret i8 %x
}

declare void @llvm.assume(i1)
