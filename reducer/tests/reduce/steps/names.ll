; keep: @needed(
; keep: %kept =
; keep: target triple
; keep: cold
; keep: type {
source_filename = "names.c"
target datalayout = "e-i64:64"
target triple = "x86_64-unknown-linux-gnu"

%struct.record = type { i64, [4 x double] }

@table = internal constant %struct.record { i64 5, [4 x double] [double 1.0, double 2.0, double 3.0, double 4.0] }, align 32

declare dso_local i32 @needed(ptr noundef, i64, ...) cold nounwind

define i32 @main() {
  %field = getelementptr inbounds %struct.record, ptr @table, i64 0, i32 1, i64 2
  %kept = call i32 (ptr, i64, ...) @needed(ptr noundef %field, i64 3, i8 4)
  ret i32 %kept
}
; ---
target triple = "x86_64-unknown-linux-gnu"

%T = type { i8, [4 x float] }

@g = external global %T

define void @f() {
  %kept = call i8 @needed()
  ret void
}

declare i8 @needed() #0

attributes #0 = { cold }
