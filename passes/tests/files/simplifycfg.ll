; RUN: misfold opt -S -passes=simplifycfg %s

define i8 @diamond_to_select(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %else
then:
  %half = udiv i8 %x, 2
  br label %join
else:
  br label %join
join:
  %r = phi i8 [ %half, %then ], [ 0, %else ]
  ret i8 %r
}

define i8 @constant_switch() {
entry:
  switch i8 2, label %other [ i8 2, label %two ]
two:
  ret i8 20
other:
  ret i8 0
}

define i8 @keeps_guarded_division(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %quotient = udiv i8 2, %x
  br label %join
join:
  %r = phi i8 [ %quotient, %then ], [ 0, %entry ]
  ret i8 %r
}

define void @keeps_endless_loop() {
entry:
  br label %loop
loop:
  br label %loop
}

@label = global ptr blockaddress(@keeps_addressed_block, %next)

define void @keeps_addressed_block() {
entry:
  br label %next
next:
  ret void
}
