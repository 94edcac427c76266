; RUN: misfold opt -S -passes='loop-simplify,print<memoryssa>' %s

; Neither the preheader nor the backedge block needs a phi.
define void @same_versions(ptr %p, i1 %c, i1 %d) {
entry:
  br i1 %c, label %loop, label %detour
detour:
  br label %loop
loop:
  store i8 1, ptr %p
  br i1 %c, label %loop, label %latch
latch:
  br i1 %d, label %loop, label %exit
exit:
  ret void
}

; Both need one.
define void @different_versions(ptr %p, i1 %c, i1 %d) {
entry:
  br i1 %c, label %loop, label %detour
detour:
  store i8 1, ptr %p
  br label %loop
loop:
  br i1 %c, label %loop, label %latch
latch:
  store i8 2, ptr %p
  br i1 %d, label %loop, label %exit
exit:
  ret void
}

; The preheader takes over the merging, which leaves the header's phi trivial.
define void @loop_without_writes(ptr %p, i1 %c) {
entry:
  br i1 %c, label %loop, label %detour
detour:
  store i8 1, ptr %p
  br label %loop
loop:
  br label %loop
}
