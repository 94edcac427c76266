; expect: diverges, wrong value
; Wrong: Outside address space 0 an object may lie at address 0, so a store does not prove the pointer non-null.

target datalayout = "e-p3:32:32"

define i1 @src(ptr addrspace(3) %p) {
  store i8 0, ptr addrspace(3) %p
  %r = icmp eq ptr addrspace(3) %p, null
  ret i1 %r
}

define i1 @tgt(ptr addrspace(3) %p) {
  store i8 0, ptr addrspace(3) %p
  ret i1 false
}
