define float @f(float %x) {
entry:
  %c = fcmp oeq float %x, 0.0
  br i1 %c, label %t, label %f
t:
  ret float %x
f:
  ret float zeroinitializer
}
