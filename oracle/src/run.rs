//! Runs one function of a whole program, as `misfold run` does.

use std::io::{self, Write};
use std::rc::Rc;

use misfold_ir::{Dialect, GlobalId, Int, Module, Name, Printer, Type};
use rustc_hash::FxHashMap;

use crate::addresses::AddressMap;
use crate::executor::Environment;
use crate::input::{Argument, Atom, Cell, Input, Place, parse_atom};
use crate::interpreter::Interpreter;
use crate::judge::constructors;
use crate::layout::Scalar;
use crate::library::ABORT_STATUS;
use crate::limits;
use crate::rules::Side;
use crate::stop::Stop;
use crate::subject::Subject;
use crate::verdict::Origin;

/// Where a trace's results line up, if the instruction is short enough.
const TRACE_COLUMN: usize = 60;

#[derive(Clone, Debug)]
pub struct RunOptions {
    pub dialect: Dialect,
    /// One value for each parameter or, for a `main` that takes `argc` and `argv`, its words.
    pub args: Vec<String>,
    /// The most instructions to execute.
    pub fuel: u64,
    /// Whether to write each instruction and its result among the program's output.
    pub trace: bool,
}

#[derive(Clone, Debug)]
pub enum End {
    /// The value with its type, such as `i32 118`, or `void`.
    Returned(String),
    Exited(i32),
    /// What went wrong, the instruction at which it did, and where any poison to blame was born.
    Undefined {
        what: String,
        at: Option<Origin>,
        poison: Option<Origin>,
    },
    Unsupported(Name),
    OutOfFuel,
    Endless,
}

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("the function has no body")]
    Undefined,
    #[error("the function takes {expected} arguments, and {given} were given")]
    ArgumentCount { expected: usize, given: usize },
    #[error("`{text}` is not a value of type {ty}")]
    Argument { text: String, ty: Type },
    #[error(transparent)]
    Output(#[from] io::Error),
}

/// Runs `function`, and writes what it prints to `out`. A free choice takes its simplest value.
pub fn run(
    module: &Module,
    function: GlobalId,
    options: &RunOptions,
    out: &mut dyn Write,
) -> Result<End, RunError> {
    module[function].body().ok_or(RunError::Undefined)?;
    // What is undefined for the lenient side is undefined on any reading.
    let mut interpreter = Interpreter::new(
        Rc::new(AddressMap::new(module, module)),
        Side::Target,
        options.dialect,
        1,
    );
    (interpreter.run.is_alone, interpreter.program.is_traced) = (true, options.trace);
    interpreter.run.memory.limit = limits::MEMORY_BYTES;
    // C lets a store change the type of memory, which LangRef's reading of `!tbaa` does not.
    interpreter.program.ignores_aliasing = true;
    let subject = match Subject::new(&mut interpreter, function, None) {
        Ok(_) if constructors(module) > 0 => {
            return Ok(End::Unsupported("global constructors".into()));
        }
        Ok((subject, _)) => subject,
        Err(stop) => return Ok(ending(&interpreter, stop)),
    };
    let input =
        Input { use_initializers: true, ..arguments(module, function, &subject, &options.args)? };
    let mut environment = Box::<Environment>::default();
    subject.load(&mut environment, input);

    let (mut printers, mut written) = (FxHashMap::default(), Ok(()));
    let seen =
        interpreter.trace(&subject.entry, &mut environment, options.fuel, &mut |interpreter| {
            written = trace(interpreter, &mut printers, out);
            // There is no use in going on once nobody reads the trace.
            if written.is_err() {
                interpreter.run.fuel = -1;
            }
        });
    written?;
    out.write_all(&seen.events.output)?;
    let (result, scalars) = (seen.result.to_vec(), &subject.entry.interface.result.scalars);
    Ok(match seen.end.clone() {
        Ok(()) => End::Returned(interpreter.describer().show(&result, scalars)),
        Err(stop) => ending(&interpreter, stop),
    })
}

fn ending(interpreter: &Interpreter, stop: Stop) -> End {
    match stop {
        Stop::Undefined(what, birth) => End::Undefined {
            what: what.into(),
            at: interpreter.program.origin_at(interpreter.run.alu.site, what.into()),
            poison: birth.and_then(|birth| interpreter.program.origin_of_poison(birth)),
        },
        Stop::Unsupported(what) | Stop::Crashed(what) => End::Unsupported(*what),
        Stop::Exited(status) => End::Exited(status),
        Stop::Endless | Stop::Waiting => End::Endless,
        // `std::terminate` aborts.
        Stop::Unwinding(_) => End::Exited(ABORT_STATUS),
        _ => End::OutOfFuel,
    }
}

fn trace<'m>(
    interpreter: &mut Interpreter<'m>,
    printers: &mut FxHashMap<GlobalId, Printer<'m>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    out.write_all(&std::mem::take(&mut interpreter.run.events.output))?;
    let module = interpreter.program.module();
    let Some((function, inst)) =
        interpreter.noted().map(|(_, code, inst, _)| (code.function, inst))
    else {
        return Ok(());
    };
    let scalars = module[function].body().and_then(|body| {
        interpreter
            .program
            .layouts
            .of(body[inst].ty)
            .ok()
            .filter(|_| !body[inst].op.is_terminator())
    });
    let Some((depth, code, _, registers)) = interpreter.noted() else { return Ok(()) };
    let text =
        printers.entry(function).or_insert_with(|| Printer::within(module, function)).inst(inst);
    let text = "  ".repeat(depth.min(20)) + &text.split_whitespace().collect::<Vec<_>>().join(" ");
    let Some(layout) = scalars.filter(|layout| layout.lanes() > 0) else {
        return writeln!(out, "{text}");
    };
    let value =
        interpreter.describer().show(&registers[code.results[inst] as usize..], &layout.scalars);
    writeln!(out, "{text:TRACE_COLUMN$} ; {value}")
}

fn arguments(
    module: &Module,
    function: GlobalId,
    subject: &Subject,
    words: &[String],
) -> Result<Input, RunError> {
    let params = &subject.entry.interface.params;
    let types = module[function]
        .body()
        .map_or(Vec::new(), |body| body.args.iter().map(|arg| arg.ty).collect());
    if let ("main", [Type::Int(width), Type::Ptr(_), ..]) =
        (module[function].name().as_str(), &types[..])
    {
        let pointer_size = u64::from(module.layout.pointer(0).bits / 8);
        return Ok(command_line(*width, pointer_size, &subject.names, words));
    }
    if words.len() != params.len() {
        return Err(RunError::ArgumentCount { expected: params.len(), given: words.len() });
    }
    let argument = |index: usize| {
        let atoms = parse_value(&words[index], types[index], &params[index].layout.scalars);
        let atoms = atoms
            .ok_or_else(|| RunError::Argument { text: words[index].clone(), ty: types[index] })?;
        Ok(Argument { name: subject.names[index].clone(), atoms: atoms.into() })
    };
    Ok(Input {
        arguments: (0..words.len()).map(argument).collect::<Result<_, RunError>>()?,
        ..Input::default()
    })
}

/// Reads `5`, `i32 5`, `<1, 2>`, `<2 x i8> <i8 1, i8 2>` or `poison`.
fn parse_value(text: &str, ty: Type, scalars: &[Scalar]) -> Option<Vec<Atom>> {
    let untyped = |text: &str, ty: Type| {
        text.trim().strip_prefix(&format!("{ty} ")).unwrap_or(text).trim().to_owned()
    };
    let text = untyped(text, ty);
    let list = if ty.member_count() > 0 { text.replace(['<', '>', '{', '}'], "") } else { text };
    let mut words: Vec<&str> = list.split_terminator(',').collect();
    if words == ["poison"] {
        words.resize(scalars.len(), "poison");
    }
    if words.len() != scalars.len() {
        return None;
    }
    let types = scalars.iter().map(|scalar| scalar.ty());
    words.iter().zip(types).map(|(word, ty)| parse_atom(ty, &untyped(word, ty))).collect()
}

/// `argc`, `argv` and an empty environment, for a program named `main`.
fn command_line(width: u32, pointer_size: u64, names: &[Name], words: &[String]) -> Input {
    let words: Vec<&str> = ["main"].into_iter().chain(words.iter().map(String::as_str)).collect();
    let count = words.len() as u64;
    let list = Place::Own { index: 0, size: (count + 1) * pointer_size };
    let text = Place::Own { index: 1, size: words.iter().map(|word| word.len() as u64 + 1).sum() };
    let (mut cells, mut offset) = (Vec::new(), 0);
    for (index, word) in (0..).zip(words) {
        let atom = Atom::Pointer(text.clone(), offset as i64);
        cells.push(Cell { place: list.clone(), offset: index * pointer_size, atom });
        for (offset, byte) in (offset..).zip(word.bytes()) {
            let atom = Atom::Int(Int::new(8, byte.into()));
            cells.push(Cell { place: text.clone(), offset, atom });
        }
        offset += word.len() as u64 + 1;
    }
    let values = [
        Atom::Int(Int::new(width, count.into())),
        Atom::Pointer(list.clone(), 0),
        Atom::Pointer(list, (count * pointer_size) as i64),
    ];
    let argument = |(name, atom): (&Name, _)| Argument { name: name.clone(), atoms: [atom].into() };
    Input { arguments: names.iter().zip(values).map(argument).collect(), cells, ..Input::default() }
}
