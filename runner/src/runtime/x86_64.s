# The runtime for x86-64. See mod.rs.

        .globl start, yield, on_signal, stub, stub_end
start:
        mov $SETUP, %ebx
1:      mov (%rbx), %rax
        test %rax, %rax
        js returned
        mov 8(%rbx), %rdi
        mov 16(%rbx), %rsi
        mov 24(%rbx), %rdx
        mov 32(%rbx), %r10
        mov 40(%rbx), %r8
        mov 48(%rbx), %r9
        syscall
        add $56, %rbx
        test %rax, %rax
        jns 1b
exit:
        mov $231, %eax
        mov $1, %edi
        syscall

begin:
        movabs $STACK_TOP, %rsp
        fninit
        movl $0x1f80, (%rsp)
        ldmxcsr (%rsp)
        .set at, NOISE
        .irp register, rbx, rbp, r12, r13, r14, r15
        mov at, %\register
        .set at, at + 8
        .endr
        call scramble
        call *ADAPTER
        .set at, SAVED
        .irp register, rbx, rbp, r12, r13, r14, r15
        mov %\register, at
        .set at, at + 8
        .endr
returned:
        movb $RETURNED, MESSAGE
        jmp report

on_signal:
        mov %rsi, SIGNAL_INFO
        mov %rdx, SIGNAL_CONTEXT
        movb $SIGNALLED, MESSAGE
        jmp report

yield:
        movb $CALLED, MESSAGE
report:
        xor %edi, %edi
        mov $MESSAGE, %esi
        mov $1, %edx
        mov $1, %eax
        syscall
        xor %eax, %eax
        syscall
        cmp $1, %rax
        jne exit
        cmpb $BEGIN, MESSAGE
        je begin
scramble:
        .set at, NOISE + 256
        .irp register, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movups at, %xmm\register
        .set at, at + 16
        .endr
        .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
        mov at, %\register
        .set at, at + 8
        .endr
        ret

        .p2align 3
stub:
1:      lea 1b(%rip), %r11
        mov %r11, CALLEE
        jmp *2f(%rip)
        .p2align 3
2:      .quad 0
stub_end:
