// The runtime for AArch64. See mod.rs.

        .globl start, yield, on_signal, stub, stub_end
start:
        mov x19, #SETUP
1:      ldr x8, [x19]
        tbnz x8, #63, returned
        ldp x0, x1, [x19, #8]
        ldp x2, x3, [x19, #24]
        ldp x4, x5, [x19, #40]
        svc #0
        add x19, x19, #56
        tbz x0, #63, 1b
exit:
        mov x8, #94
        mov x0, #1
        svc #0

begin:
        ldr x9, =STACK_TOP
        mov sp, x9
        msr fpcr, xzr
        mov x9, #CONTROL
        .set at, NOISE - CONTROL
        .irp register, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, d8, d9, d10, d11, d12, d13, d14, d15, x29
        ldr \register, [x9, #at]
        .set at, at + 8
        .endr
        bl scramble
        mov x16, #CONTROL
        ldr x16, [x16, #ADAPTER - CONTROL]
        blr x16
        mov x9, #CONTROL
        .set at, SAVED - CONTROL
        .irp register, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, d8, d9, d10, d11, d12, d13, d14, d15
        str \register, [x9, #at]
        .set at, at + 8
        .endr
returned:
        mov w0, #RETURNED
        b report

on_signal:
        mov x9, #CONTROL
        str x1, [x9, #SIGNAL_INFO - CONTROL]
        str x2, [x9, #SIGNAL_CONTEXT - CONTROL]
        mov w0, #SIGNALLED
        b report

yield:
        mov w0, #CALLED
report:
        mov x1, #MESSAGE
        strb w0, [x1]
        mov x2, #1
        mov x0, #0
        mov x8, #64
        svc #0
        mov x0, #0
        mov x8, #63
        svc #0
        cmp x0, #1
        b.ne exit
        ldrb w0, [x1]
        cmp w0, #BEGIN
        b.eq begin
scramble:
        mov x17, #CONTROL
        .set at, NOISE - CONTROL + 256
        .irp register, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
        ldr q\register, [x17, #at]
        .set at, at + 16
        .endr
        .irp register, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17
        ldr x\register, [x17, #at]
        .set at, at + 8
        .endr
        // A call preserves only the lower halves of these.
        .irp register, 8, 9, 10, 11, 12, 13, 14, 15
        mov v\register\().d[1], x\register
        .endr
        ret
        .ltorg

        .p2align 3
stub:
1:      adr x16, 1b
        mov x17, #CONTROL
        str x16, [x17, #CALLEE - CONTROL]
        ldr x16, 2f
        br x16
        .p2align 3
2:      .quad 0
stub_end:
