# The runtime for RISC-V. See mod.rs.

        .option norvc
        .option norelax
        .globl start, yield, on_signal, stub, stub_end
start:
        li s0, SETUP
1:      ld a7, 0(s0)
        bltz a7, returned
        .irp index, 0, 1, 2, 3, 4, 5
        ld a\index, (8 + 8 * \index)(s0)
        .endr
        ecall
        addi s0, s0, 56
        bgez a0, 1b
exit:
        li a7, 94
        li a0, 1
        ecall

begin:
        li sp, STACK_TOP
        fscsr zero
        li t0, CONTROL
        .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        ld s\index, (NOISE - CONTROL + 8 * \index)(t0)
        fld fs\index, (NOISE - CONTROL + 128 + 8 * \index)(t0)
        .endr
        jal scramble
        li t0, CONTROL
        ld t1, (ADAPTER - CONTROL)(t0)
        jalr t1
        li t0, CONTROL
        .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        sd s\index, (SAVED - CONTROL + 8 * \index)(t0)
        .endr
returned:
        li a0, RETURNED
        j report

on_signal:
        li t0, CONTROL
        sd a1, (SIGNAL_INFO - CONTROL)(t0)
        sd a2, (SIGNAL_CONTEXT - CONTROL)(t0)
        li a0, SIGNALLED
        j report

yield:
        li a0, CALLED
report:
        li a1, MESSAGE
        sb a0, 0(a1)
        li a2, 1
        li a0, 0
        li a7, 64
        ecall
        li a0, 0
        li a7, 63
        ecall
        bne a0, a2, exit
        lbu a0, 0(a1)
        li a1, BEGIN
        beq a0, a1, begin
scramble:
        li t0, NOISE + 256
        ld t1, 256(t0)
        vsetvli t2, zero, e64, m8, ta, ma
        .irp group, 0, 8, 16, 24
        vmv.v.x v\group, t1
        .endr
        .irp index, 0, 1, 2, 3, 4, 5, 6, 7
        ld a\index, (8 * \index)(t0)
        fld fa\index, (64 + 8 * \index)(t0)
        .endr
        .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        fld ft\index, (128 + 8 * \index)(t0)
        .endr
        .irp index, 6, 5, 4, 3, 2, 1, 0
        ld t\index, (264 + 8 * \index)(t0)
        .endr
        ret

stub:
        auipc t1, 0
        li t0, CONTROL
        sd t1, (CALLEE - CONTROL)(t0)
        ld t1, 24(t1)
        jr t1
        nop
        .quad 0
stub_end:
