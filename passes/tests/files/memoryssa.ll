; RUN: misfold opt -S -passes='print<memoryssa>' %s

@g = global i8 0
@h = global i8 0

; The walker takes the load of @g past the loop's phi, and leaves that of @h there.
define i8 @loop(i1 %c, i1 %again) {
entry:
  store i8 1, ptr @g
  br label %loop
loop:
  %x = load i8, ptr @g
  %y = load i8, ptr @h
  br i1 %c, label %then, label %latch
then:
  store i8 %x, ptr @h
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %y
}

define i8 @loop_without_writes(ptr %p, i1 %again) {
entry:
  br label %loop
loop:
  %x = load i8, ptr %p
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %x
}
