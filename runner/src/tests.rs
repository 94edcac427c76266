//! Small programs that misbehave on purpose, on each executor. The tests that judge real code
//! generators are those of the command line.

use std::time::Duration;

use misfold_driver::{Codegen, Emitted, FileType, Optimizer, Spec};
use misfold_oracle::native::{Ending, INPUT_ORIGIN, MachineCode, Region, Scene, Trace};

use super::*;
use crate::runtime::Runtime;

struct Llvm {
    architecture: Architecture,
    optimizer: Optimizer,
}

impl Llvm {
    fn emit(&mut self, ir: &str, level: u8, features: &[&str]) -> Option<Vec<u8>> {
        let features = features.iter().map(|&feature| feature.into()).collect();
        let step = Codegen { features, ..Codegen::at_level(level) };
        match self.optimizer.emit(ir, &step, FileType::Object, Duration::from_secs(60)).unwrap() {
            Emitted::File(object) => Some(object),
            other => panic!("{other:?}"),
        }
    }
}

impl Compiler for Llvm {
    fn assemble(&mut self, ir: &str, features: &[&str]) -> Option<Vec<u8>> {
        self.emit(ir, 0, features)
    }

    fn compile(&mut self, ir: &str, _: Style) -> Option<Vec<u8>> {
        self.emit(ir, 2, Runtime::features(self.architecture))
    }

    fn identity(&self, _: Style) -> String {
        String::new()
    }
}

/// One sandbox, which has to survive all that it is given.
struct Bench {
    llvm: Llvm,
    sandbox: Sandbox,
}

impl Bench {
    fn new(architecture: Architecture, executor: Executor) -> Bench {
        let mut llvm = Llvm { architecture, optimizer: Spec::llvm("rustc").unwrap().start() };
        Bench { sandbox: Sandbox::new(architecture, executor, &mut llvm).unwrap(), llvm }
    }

    /// Runs the first function of `ir`, with 32 bytes of the input's memory at [`INPUT_ORIGIN`].
    fn run(&mut self, ir: &str, arguments: &[u128], style: Style) -> Trace {
        let ir = format!("target triple = {:?}\n{ir}", self.llvm.architecture.triple());
        let module = misfold_ir::parse(ir.as_bytes()).unwrap();
        let object = self.llvm.compile(&ir, style).unwrap();
        let (vector_bits, disables_features) = (0..=u32::MAX, false);
        let code = Compiled { module: &module, object: &object, vector_bits, disables_features };
        let (object, function) = (Object::parse(&object).unwrap(), module.definitions().next());
        let (sandbox, functions) = (&mut self.sandbox, [function.unwrap().0]);
        let program =
            Program::load(sandbox, &code, &object, &functions, style, &mut self.llvm).unwrap();
        let mut loaded = Loaded { sandbox, program: &program, fatal: None };
        let memory = vec![Region { address: INPUT_ORIGIN, bytes: vec![7; 32], is_preset: false }];
        let (arguments, vscale) = (arguments.to_vec(), *loaded.vscales(functions[0]).start());
        let scene = Scene { arguments, memory, vscale, cost: 10, ..Scene::default() };
        loaded.run(functions[0], &scene)
    }

    fn end_of(&mut self, body: &str) -> Ending {
        let ir =
            format!("define void @f(ptr %p) {{\n{body}\nret void\n}}\n@g = external global i8");
        self.run(&ir, &[INPUT_ORIGIN.into()], Style::Whole).end
    }

    fn assert_crashes(&mut self, body: &str, how: &str) {
        let end = self.end_of(body);
        assert!(matches!(&end, Ending::Crashed(text) if text.contains(how)), "{body}: {end:?}");
    }

    fn passes_values(&mut self) {
        let ir =
            "define {<3 x i5>, float, i100} @f(i8 signext %a, <3 x i5> %v, float %x, i100 %w) {
            %n = trunc i8 %a to i5
            %u = insertelement <3 x i5> %v, i5 %n, i32 1
            %y = frem float %x, 2.0
            %q = udiv i100 %w, 3000000000000000000001
            %r = insertvalue {<3 x i5>, float, i100} poison, <3 x i5> %u, 0
            %s = insertvalue {<3 x i5>, float, i100} %r, float %y, 1
            %t = insertvalue {<3 x i5>, float, i100} %s, i100 %q, 2
            ret {<3 x i5>, float, i100} %t
        }";
        let (float, wide) = (|value: f32| value.to_bits().into(), 1 << 99);
        for style in [Style::Whole, Style::ByLane] {
            let trace = self.run(ir, &[0xff, 1, 2, 3, float(5.5), wide], style);
            let expected = vec![1, 31, 3, float(1.5), wide / 3000000000000000000001];
            assert_eq!((trace.end, trace.result), (Ending::Returned, expected));
        }
    }

    fn fills_open_bits_with_noise(&mut self) {
        let ir = r#"define i64 @f(i8 %x) { %r = call i64 asm "", "=r,0"(i8 %x) ret i64 %r }"#;
        let register = self.run(ir, &[5], Style::Whole).result[0];
        assert!(register & 0xff == 5 && register != 5, "{register:#x}");
    }

    fn survives_misbehaviour(&mut self) {
        self.assert_crashes("store volatile i8 0, ptr inttoptr (i64 16 to ptr)", "address 0x10");
        self.assert_crashes("store volatile i8 0, ptr @f", "traps on an access");
        self.assert_crashes("call void %p()", "jumps to");
        self.assert_crashes(
            "%q = getelementptr i8, ptr %p, i64 32 store i32 0, ptr %q",
            "writes to",
        );
        self.assert_crashes("store i32 0, ptr @g, align 1", "writes to");
        assert_eq!(self.end_of("call void @llvm.trap()"), Ending::Trapped);
        assert_eq!(self.end_of("br label %l l: br label %l e:"), Ending::TimedOut);
        let deep = self.end_of("call void @f(ptr %p) store volatile i8 0, ptr %p");
        assert!(matches!(deep, Ending::Unsupported(_)), "{deep:?}");
        assert_eq!(self.end_of("store i32 0, ptr %p"), Ending::Returned);
    }

    fn names_a_missing_instruction(&mut self) {
        let reserved = match self.llvm.architecture {
            Architecture::X86_64 => ".byte 6",
            Architecture::AArch64 => ".word 0x00010000",
            Architecture::RiscV64 => ".word 0x0000007b",
        };
        let end = self.end_of(&format!("call void asm sideeffect \"{reserved}\", \"\"()"));
        assert!(matches!(&end, Ending::Unsupported(why) if why.contains("instruction")), "{end:?}");
    }

    /// Asks for the current folder, which is harmless should the filter let it through.
    fn refuses_system_calls(&mut self) {
        const ENOSYS: u128 = -38i64 as u64 as u128;
        let (instruction, registers, getcwd) = match self.llvm.architecture {
            Architecture::X86_64 => ("syscall", "={rax},{rax},{rdi},{rsi},~{rcx},~{r11}", 79),
            Architecture::AArch64 => ("svc #0", "={x0},{x8},{x0},{x1}", 17),
            Architecture::RiscV64 => ("ecall", "={x10},{x17},{x10},{x11}", 17),
        };
        let ir = format!(
            "define i64 @f(ptr %p) {{
                %r = call i64 asm sideeffect \"{instruction}\", \"{registers}\"(i64 {getcwd}, ptr %p, i64 32)
                ret i64 %r
            }}"
        );
        assert_eq!(self.run(&ir, &[INPUT_ORIGIN.into()], Style::Whole).result, [ENOSYS]);
    }
}

fn exercise(architecture: Architecture, executor: Executor) {
    let mut bench = Bench::new(architecture, executor);
    bench.passes_values();
    bench.fills_open_bits_with_noise();
    bench.survives_misbehaviour();
    bench.names_a_missing_instruction();
    bench.refuses_system_calls();
}

#[test]
#[cfg(target_arch = "x86_64")]
fn code_runs_confined_natively() {
    exercise(Architecture::X86_64, Executor::Native);
}

#[test]
#[ignore = "needs qemu-user"]
fn code_runs_confined_under_each_emulator() {
    for architecture in Architecture::ALL {
        let mut executors = architecture.executors().into_iter();
        exercise(architecture, executors.rfind(|it| *it != Executor::Native).unwrap());
    }
}
