; Recursive calls with a stack slot in each frame: counts the ways to choose 11 of 23.
define internal i32 @choose(i32 %n, i32 %k) {
entry:
  %ways = alloca i32, align 4
  store i32 1, ptr %ways, align 4
  %none = icmp eq i32 %k, 0
  %all = icmp eq i32 %k, %n
  %is.edge = or i1 %none, %all
  br i1 %is.edge, label %exit, label %split

split:
  %rest = sub nuw i32 %n, 1
  %fewer = sub nuw i32 %k, 1
  %with = call i32 @choose(i32 %rest, i32 %fewer)
  %without = call i32 @choose(i32 %rest, i32 %k)
  %both = add nuw i32 %with, %without
  store i32 %both, ptr %ways, align 4
  br label %exit

exit:
  %result = load i32, ptr %ways, align 4
  ret i32 %result
}

define i32 @main() {
  %ways = call i32 @choose(i32 23, i32 11)
  %status = and i32 %ways, 127
  ret i32 %status
}
