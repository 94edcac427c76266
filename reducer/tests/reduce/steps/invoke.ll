; keep: @throws()
; keep: fneg
declare i32 @personality(...)
declare double @throws()

define double @tries() personality ptr @personality {
  %x = invoke double @throws() to label %fine unwind label %pad
fine:
  %y = fneg fast double %x
  ret double %y
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
; ---
define void @f() {
  %v0 = fneg float 0.000000e+00
  ret void
}

declare void @throws()
