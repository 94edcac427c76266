//! Works out, once for each call site and callee, what is being called and on what terms.

use std::rc::Rc;

use misfold_ir::intrinsic::base_name;
use misfold_ir::{
    AttrList, Call, Function, Global, GlobalId, InstId, Intrinsic, Linkage, Name, TailKind, Type,
};
use smol_str::format_smolstr;

use crate::contract::{Contract, Interface};
use crate::libc::is_library_call;
use crate::library::{Builtin, table};
use crate::lower::Program;
use crate::memory::{Kind, ObjectId};
use crate::process::Process;
use crate::rules::Side;
use crate::stop::{Stop, require};
use crate::varargs::VaList;

pub struct Resolved {
    pub callee: Callee,
    pub interface: Rc<Interface>,
    pub is_tail: bool,
    /// Whether it is a `musttail` call, which passes on its caller's variadic arguments.
    pub forwards_varargs: bool,
    /// Whether the call has nothing to enforce.
    pub is_plain: bool,
}

impl Resolved {
    pub fn new(callee: Callee, interface: Rc<Interface>, tail: Option<TailKind>) -> Rc<Resolved> {
        let is_tail = matches!(tail, Some(TailKind::Tail | TailKind::MustTail));
        let (is_plain, forwards_varargs) =
            (interface.is_plain && !is_tail, tail == Some(TailKind::MustTail));
        Rc::new(Resolved { callee, interface, is_tail, forwards_varargs, is_plain })
    }
}

pub enum Callee {
    Defined(GlobalId),
    Builtin(Builtin),
    /// An undefined function, with what its declaration alone says, and its name if LLVM knows it.
    StandIn(Interface, Option<Name>),
    SetJump,
    LongJump,
}

#[cold]
pub fn resolve(
    program: &mut Program,
    run: &Process,
    caller: GlobalId,
    inst: InstId,
    object: ObjectId,
) -> Result<Rc<Resolved>, Stop> {
    let caller = program.module()[caller].function().expect("code is lowered from a function");
    let body = caller.body.as_ref().expect("code is lowered from a body");
    let (inst, call) = (&body[inst], body[inst].call().expect("a call site is a call"));
    let types: Vec<Type> = inst.args().iter().map(|&arg| body.type_of(arg)).collect();

    let (callee, declared) = identify(program, run, caller, call, object)?;
    let lists: Vec<_> = declared.into_iter().chain([&call.attrs]).collect();
    let layouts = &mut program.layouts;
    let mut interface = Interface::new(layouts, &types, inst.ty, &lists, &inst.attachments)?;
    let callee = match callee {
        Some(callee) => callee,
        None if call.ty.variadic && call.tail == Some(TailKind::MustTail) => {
            return Err(Stop::unsupported(
                "variadic arguments that are passed on to another module",
            ));
        }
        None => {
            let global = program.addresses.definition(program.side, object).map(|it| it.1);
            let library = global
                .filter(|it| is_library_call(it, &call.attrs.function, &caller.attrs.function));
            interface.result_contract.noundef |= library.is_some();
            let alone = Interface::new(layouts, &types, inst.ty, declared.as_slice(), &[])?;
            Callee::StandIn(alone, library.map(|it| it.name().clone()))
        }
    };
    // Variadic arguments are laid out on the way in.
    interface.is_plain &= !call.ty.variadic;
    if !run.alu.rules.strict_attributes {
        // The caller's own steps enforce what the call site says of the result.
        interface.result_contract =
            Contract::of(declared.iter().flat_map(|list| list.result.iter()));
    }
    Ok(Resolved::new(callee, Rc::new(interface), call.tail))
}

/// The callee, or `None` for a stand-in, and the attributes that it brings.
fn identify<'m>(
    program: &Program<'m>,
    run: &Process,
    caller: &Function,
    call: &Call,
    object: ObjectId,
) -> Result<(Option<Callee>, Option<&'m AttrList>), Stop> {
    if matches!(run.memory.object(object).kind, Kind::Input { .. }) && !run.is_alone {
        return Ok((None, None));
    }
    let (owner, global) = program.addresses.definition(program.side, object).ok_or(NO_FUNCTION)?;
    let function = global.function().ok_or(NO_FUNCTION)?;
    if function.ty != call.ty {
        require(!run.alu.rules.mistyped_call_is_undefined, "the callee has another type")?;
        return Err(Stop::unsupported("a call whose type is not its callee's"));
    }
    let is_conventional = function.convention == call.convention;
    require(is_conventional, "the callee has another calling convention")?;
    if let Some(name) = base_name(global.name()) {
        let builtin = Intrinsic::named(global.name())
            .and_then(|it| table::intrinsic(it, &call.ty, VaList::of(program.module())));
        let name = name.trim_start_matches("experimental.");
        let builtin = builtin.ok_or_else(|| Stop::unsupported(format_smolstr!("llvm.{name}")))?;
        return Ok((Some(Callee::Builtin(builtin)), None));
    }

    let is_library = is_library_call(global, &call.attrs.function, &caller.attrs.function);
    match (program.addresses.global_of(owner, object), &function.body) {
        (Some(id), Some(_))
            if owner == program.side
                && (!is_library
                    || run.is_alone
                    || global.linkage == Linkage::AvailableExternally) =>
        {
            Ok((Some(Callee::Defined(id)), Some(&function.attrs)))
        }
        (_, Some(_)) => {
            Err(Stop::unsupported(format_smolstr!("a definition of {}", global.name())))
        }
        (_, None) => identify_declared(program, run, global, call, is_library, object),
    }
}

/// An undefined function behaves as the source declares it, on both sides.
fn identify_declared<'m>(
    program: &Program<'m>,
    run: &Process,
    global: &Global,
    call: &Call,
    is_library: bool,
    object: ObjectId,
) -> Result<(Option<Callee>, Option<&'m AttrList>), Stop> {
    let unsupported = || Stop::unsupported(format_smolstr!("a call to {}", global.name()));
    let original = program.addresses.global_of(Side::Source, object);
    let original = original.and_then(|id| program.addresses.module(Side::Source)[id].function());
    if original.is_some_and(|function| function.body.is_some() || function.ty != call.ty) {
        return Err(Stop::unsupported("a call to a function that lost its definition"));
    }
    let declared = original.map(|function| &function.attrs);
    let lists = || declared.into_iter().chain([&call.attrs]);
    let has = |keyword| lists().any(|list| list.function.has(keyword));
    let layout = &program.module().layout;
    let builtin = table::function(global.name(), &call.ty, layout).filter(|_| is_library);
    match global.name().trim_start_matches('_') {
        "setjmp" | "sigsetjmp"
            if has("returns_twice")
                && ["i:p", "i:pi"].iter().any(|it| table::fits(it, &call.ty)) =>
        {
            return Ok((Some(Callee::SetJump), declared));
        }
        "longjmp" | "siglongjmp" | "longjmp_chk"
            if has("noreturn") && table::fits("v:pi", &call.ty) =>
        {
            return Ok((Some(Callee::LongJump), declared));
        }
        _ => {}
    }
    let builtin =
        builtin.or_else(|| table::runtime(global.name(), &call.ty).filter(|_| run.is_alone));
    let is_special = ["allockind", "allocsize", "returns_twice"].into_iter().any(has);
    match builtin.or_else(|| lists().find_map(|list| table::allocator(list, &call.ty))) {
        Some(builtin) => Ok((Some(Callee::Builtin(builtin)), declared)),
        None if run.is_alone || is_special => Err(unsupported()),
        None => Ok((None, declared)),
    }
}

const NO_FUNCTION: Stop = Stop::Undefined("the callee is no function", None);
