//! An input as a whole program, which prints what a function does with it.
//!
//! It is a likeness: memory that a seed decides is only filled with a pattern, and every call of a
//! declared function gets the first answer. Whoever uses it has to run it to see what it shows.

use std::collections::BTreeMap;

use misfold_ir::{Constant, GlobalId, GlobalKind, Module, Type};

use super::{Atom, COMMON_SIZE, Input, Place};

const PRELUDE: &str = r#"
@format = private constant [6 x i8] c"%lld\0A\00"
declare i32 @printf(ptr, ...)
"#;

/// Prints a checksum of some memory.
const CHECKSUM: &str = "
define void @checksum(ptr %memory, i64 %size) {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %address = getelementptr i8, ptr %memory, i64 %index
  %byte = load volatile i8, ptr %address
  %wide = zext i8 %byte to i64
  %scaled = mul i64 %sum, 31
  %more = add i64 %scaled, %wide
  %next = add i64 %index, 1
  %done = icmp eq i64 %next, %size
  br i1 %done, label %exit, label %loop
exit:
  call i32 (ptr, ...) @printf(ptr @format, i64 %more)
  ret void
}
";

/// What a program does besides calling the function and printing its result.
#[derive(Clone, Copy, Debug)]
pub struct Extras {
    pub fills_memory: bool,
    pub prints_memory: bool,
}

impl Input {
    /// `module` with a `main`, and with definitions for what it only declares.
    pub fn program(&self, module: &Module, function: GlobalId, extras: Extras) -> Option<Module> {
        let mut writer =
            Writer { module, objects: BTreeMap::new(), lines: String::new(), values: 0 };
        let (mut own, mut stubs) = (module.clone(), String::new());
        for &id in module.globals().iter().filter(|&&id| module[id].is_declaration()) {
            match &mut own[id].kind {
                GlobalKind::Variable(variable) => {
                    variable.initializer = Some(Constant::zero(variable.ty))
                }
                _ if module[id].is_intrinsic() => {}
                _ => stubs += &writer.stub(id, self)?,
            }
        }
        let main = writer.main(function, self, extras)?;
        let is_stubbed = |line: &&str| line.starts_with("declare") && !line.contains("@llvm.");
        let mut text: String = own
            .to_string()
            .lines()
            .filter(|it| !is_stubbed(it))
            .flat_map(|it| [it, "\n"])
            .collect();
        for (name, size) in &writer.objects {
            let pattern =
                (0..*size).map(|at| format!("\\{:02X}", (at * 37 + 1) % 251)).collect::<String>();
            let bytes = if extras.fills_memory {
                format!("c\"{pattern}\"")
            } else {
                "zeroinitializer".into()
            };
            text += &format!("{name} = global [{size} x i8] {bytes}, align 4096\n");
        }
        text.extend([PRELUDE, &stubs, if extras.prints_memory { CHECKSUM } else { "" }, &main]);
        let mut program = misfold_ir::parse_and_verify(text.as_bytes(), "").ok()?;
        program.dialect = module.dialect;
        Some(program)
    }
}

struct Writer<'m> {
    module: &'m Module,
    /// The objects that the input points to, with their sizes.
    objects: BTreeMap<String, u64>,
    lines: String,
    values: u32,
}

impl Writer<'_> {
    fn main(&mut self, function: GlobalId, input: &Input, extras: Extras) -> Option<String> {
        for cell in &input.cells {
            let address = self.scalar(&Atom::Pointer(cell.place.clone(), cell.offset as i64))?;
            let value = self.scalar(&cell.atom)?;
            self.lines += &format!("  store {value}, {address}, align 1\n");
        }
        let ty = self.module[function].function()?.ty;
        let typed = ty.params.iter().zip(&input.arguments);
        let arguments: Option<Vec<_>> =
            typed.map(|(&ty, it)| self.constant(ty, &it.atoms)).collect();
        let call = format!("call {} {}({})", ty.result, self.name(function), arguments?.join(", "));
        if ty.result == Type::Void {
            self.lines += &format!("  {call}\n");
        } else {
            let result = self.emit(call);
            self.print(ty.result, &result);
        }
        let variables = self.module.globals().iter().filter_map(|&id| {
            let size = self
                .module
                .layout
                .alloc_size(self.module[id].variable().filter(|it| !it.constant)?.ty);
            Some((self.name(id), size))
        });
        let shown = self.objects.clone().into_iter().chain(Vec::from_iter(variables));
        for (name, size) in shown.filter(|&(_, size)| extras.prints_memory && size > 0) {
            self.lines += &format!("  call void @checksum(ptr {name}, i64 {size})\n");
        }
        Some(format!("define i32 @main() {{\n{}  ret i32 0\n}}\n", self.lines))
    }

    /// A definition that prints its arguments.
    fn stub(&mut self, function: GlobalId, input: &Input) -> Option<String> {
        let ty = self.module[function].function()?.ty;
        self.print(Type::Int(64), &function.as_u32().to_string());
        let mut parameters = Vec::new();
        for (index, &parameter) in ty.params.iter().enumerate() {
            self.print(parameter, &format!("%a{index}"));
            parameters.push(format!("{parameter} %a{index}"));
        }
        let answer =
            input.answers.iter().find_map(|answer| self.constant(ty.result, &answer.result));
        let result = match ty.result {
            Type::Void => "void".into(),
            other => answer.unwrap_or_else(|| format!("{other} zeroinitializer")),
        };
        let (name, parameters, lines) =
            (self.name(function), parameters.join(", "), std::mem::take(&mut self.lines));
        Some(format!(
            "define {} {name}({parameters}) noinline {{\n{lines}  ret {result}\n}}\n",
            ty.result
        ))
    }

    /// Integers are printed as they are, floats by their bits, and pointers not at all.
    fn print(&mut self, ty: Type, value: &str) {
        match ty {
            Type::Int(64) => {
                _ = self.emit(format!("call i32 (ptr, ...) @printf(ptr @format, i64 {value})"))
            }
            Type::Int(width) => {
                let cast = match width {
                    1 => "zext",
                    ..64 => "sext",
                    _ => "trunc",
                };
                let low = self.emit(format!("{cast} {ty} {value} to i64"));
                self.print(Type::Int(64), &low);
                if width > 64 {
                    let high = self.emit(format!("lshr {ty} {value}, 64"));
                    let high = self.emit(format!("trunc {ty} {high} to i{}", width - 64));
                    self.print(Type::Int(width - 64), &high);
                }
            }
            Type::Float(kind) => {
                let bits = self.emit(format!("bitcast {ty} {value} to i{}", kind.bits()));
                self.print(Type::Int(kind.bits()), &bits);
            }
            _ => {
                for (index, member) in
                    (0..ty.member_count()).map_while(|at| Some((at, ty.member(at)?)))
                {
                    let part = match ty {
                        Type::Vector(_) => format!("extractelement {ty} {value}, i32 {index}"),
                        _ => format!("extractvalue {ty} {value}, {index}"),
                    };
                    let part = self.emit(part);
                    self.print(member, &part);
                }
            }
        }
    }

    fn emit(&mut self, instruction: String) -> String {
        self.values += 1;
        self.lines += &format!("  %v{} = {instruction}\n", self.values);
        format!("%v{}", self.values)
    }

    /// With its type.
    fn constant(&mut self, ty: Type, atoms: &[Atom]) -> Option<String> {
        if atoms.is_empty() || atoms.iter().any(|atom| atom.ty() != ty.scalar()) {
            return None;
        }
        let lanes: Vec<_> = atoms.iter().map(|atom| self.scalar(atom)).collect::<Option<_>>()?;
        Some(if ty.is_vector() { format!("{ty} <{}>", lanes.join(", ")) } else { lanes.concat() })
    }

    fn scalar(&mut self, atom: &Atom) -> Option<String> {
        let (place, offset) = match atom {
            Atom::Int(int) => return Some(format!("i{} {int}", int.width())),
            Atom::Float(kind, bits) => {
                return Some(format!("{kind} bitcast (i{} {bits} to {kind})", kind.bits()));
            }
            Atom::Pointer(place, offset) => (place, offset),
            _ => return None,
        };
        let mut object = |name: String, size| {
            self.objects.insert(name.clone(), size);
            name
        };
        let base = match place {
            Place::Null => "null".into(),
            Place::Common(index) => object(format!("@mem{index}"), COMMON_SIZE),
            Place::Own { index, size } => object(format!("@own{index}"), *size),
            Place::Global(name) => self.name(self.module.find(name)?),
            _ => return None,
        };
        Some(format!("ptr getelementptr (i8, ptr {base}, i64 {offset})"))
    }

    fn name(&self, global: GlobalId) -> String {
        format!("@\"{}\"", self.module[global].name())
    }
}
