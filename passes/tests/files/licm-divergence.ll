; RUN: misfold opt -S -passes='loop-mssa(licm)' -licm-divergence-threshold=2 %s

define void @at_the_threshold(i8 %kind, i32 %x, i1 %again) {
entry:
  br label %loop
loop:
  switch i8 %kind, label %rare [ i8 0, label %latch i8 1, label %latch ]
rare:
  %square = mul i32 %x, %x
  call void @observe(i32 %square)
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @keeps_what_is_above_it(i8 %kind, i32 %x, i1 %again) {
entry:
  br label %loop
loop:
  switch i8 %kind, label %rare [ i8 0, label %latch i8 1, label %latch i8 2, label %latch ]
rare:
  %square = mul i32 %x, %x
  call void @observe(i32 %square)
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @above_it_with_a_profile(i8 %kind, i32 %x, i1 %again) !prof !0 {
entry:
  br label %loop
loop:
  switch i8 %kind, label %rare [ i8 0, label %latch i8 1, label %latch i8 2, label %latch ]
rare:
  %square = mul i32 %x, %x
  call void @observe(i32 %square)
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; Blocks in a row are one path.
define void @straight_line(i32 %x, i1 %again) {
entry:
  br label %loop
loop:
  br label %second
second:
  br label %third
third:
  br label %latch
latch:
  %square = mul i32 %x, %x
  call void @observe(i32 %square)
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

declare void @observe(i32)

!0 = !{!"function_entry_count", i64 100}
