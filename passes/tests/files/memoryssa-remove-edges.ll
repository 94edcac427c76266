; RUN: misfold opt -S -passes='print<memoryssa>,simplifycfg,print<memoryssa>' %s

; Without the block that stores, the latch's phi is trivial, and then so is the header's.
define i8 @recursively(ptr %p, i1 %again) {
entry:
  br label %loop
loop:
  %x = load i8, ptr %p
  br i1 false, label %never, label %latch
never:
  store i8 1, ptr %p
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %x
}

; Two operands are left, but they are the same.
define i8 @one_edge(ptr %p, i1 %c) {
entry:
  br i1 %c, label %read, label %fork
read:
  %x = load i8, ptr %p
  br label %join
fork:
  switch i8 0, label %join [ i8 1, label %write ]
write:
  store i8 1, ptr %p
  br label %join
join:
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @duplicate_edges(ptr %p, i1 %c, i8 %k) {
entry:
  br i1 %c, label %write, label %join
write:
  store i8 1, ptr %p
  switch i8 %k, label %join [ i8 1, label %join ]
join:
  %r = load i8, ptr %p
  ret i8 %r
}
