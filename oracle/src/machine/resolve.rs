//! Works out, once for each call site and callee, what is being called and on what terms.

use std::rc::Rc;

use misfold_ir::{AttrList, Attrs, Call, Function, Global, GlobalId, TailKind, Type};
use smol_str::format_smolstr;

use super::Machine;
use super::builtin::Builtin;
use super::library::{self, is_library_call};
use crate::code::{CallSite, Code};
use crate::contract::{Contract, Interface};
use crate::lower::intrinsic_name;
use crate::memory::{Kind, ObjectId};
use crate::stop::{Side, Stop, require};

pub struct Resolved {
    pub(super) callee: Callee,
    pub interface: Interface,
    pub(super) is_tail: bool,
}

impl Resolved {
    /// Whether the call has nothing to enforce.
    pub(super) fn is_plain(&self) -> bool {
        self.interface.is_plain && !self.is_tail
    }
}

pub(super) enum Callee {
    Defined(GlobalId),
    Builtin(Builtin),
    /// An undefined function, with what its declaration alone says.
    StandIn(Interface),
}

impl<'m> Machine<'m> {
    /// A call from outside the module.
    pub fn resolve_entry(&mut self, id: GlobalId) -> Result<Rc<Resolved>, Stop> {
        let function = self.module()[id]
            .function()
            .ok_or(Stop::unsupported("an entry that is no function"))?;
        let mut interface = Interface::new(
            &mut self.shapes,
            &function.ty.params,
            function.ty.result,
            &[&function.attrs],
            &[],
        )?;
        // LLVM takes the library's functions to be given defined arguments, whoever defines them.
        if self.alu.is_strict()
            && is_library_call(&self.module()[id], &Attrs::default(), &Attrs::default())
        {
            interface.params.iter_mut().for_each(|param| param.contract.noundef = true);
        }
        Ok(Rc::new(Resolved { callee: Callee::Defined(id), interface, is_tail: false }))
    }

    #[inline(always)]
    pub(super) fn resolve(
        &mut self,
        caller: &Code,
        site: &CallSite,
        object: ObjectId,
    ) -> Result<Rc<Resolved>, Stop> {
        if let Some((_, resolved)) = site.resolved.borrow().iter().find(|known| known.0 == object) {
            return Ok(resolved.clone());
        }
        let resolved = Rc::new(self.resolve_afresh(caller.function, site, object)?);
        site.resolved.borrow_mut().push((object, resolved.clone()));
        Ok(resolved)
    }

    #[cold]
    fn resolve_afresh(
        &mut self,
        caller: GlobalId,
        site: &CallSite,
        object: ObjectId,
    ) -> Result<Resolved, Stop> {
        let caller = self.module()[caller].function().expect("code is lowered from a function");
        let body = caller.body.as_ref().expect("code is lowered from a body");
        let (inst, call) =
            (&body[site.inst], body[site.inst].call().expect("a call site is a call"));
        let types: Vec<Type> = inst.args().iter().map(|&arg| body.type_of(arg)).collect();

        let (callee, declared) = self.identify(caller, call, object)?;
        let lists: Vec<_> = declared.into_iter().chain([&call.attrs]).collect();
        let mut interface =
            |lists| Interface::new(&mut self.shapes, &types, inst.ty, lists, &inst.attachments);
        let (mut interface, callee) = match callee {
            Some(callee) => (interface(&lists)?, callee),
            None => (
                interface(&lists)?,
                Callee::StandIn(Interface::new(
                    &mut self.shapes,
                    &types,
                    inst.ty,
                    declared.as_slice(),
                    &[],
                )?),
            ),
        };
        if !self.alu.is_strict() {
            // The caller's own steps enforce what the call site says of the result.
            interface.result_contract =
                Contract::of(declared.iter().flat_map(|list| list.result.iter()));
        }
        Ok(Resolved {
            callee,
            interface,
            is_tail: matches!(call.tail, Some(TailKind::Tail | TailKind::MustTail)),
        })
    }

    /// The callee, or `None` for a stand-in, and the attributes that it brings.
    fn identify(
        &self,
        caller: &Function,
        call: &Call,
        object: ObjectId,
    ) -> Result<(Option<Callee>, Option<&'m AttrList>), Stop> {
        if matches!(self.memory.object(object).kind, Kind::Input { .. }) && !self.is_alone {
            return Ok((None, None));
        }
        let (owner, global) = self.atlas.definition(self.alu.side, object).ok_or(NO_FUNCTION)?;
        let function = global.function().ok_or(NO_FUNCTION)?;
        if function.ty != call.ty {
            require(!self.alu.is_strict(), "the callee has another type")?;
            return Err(Stop::unsupported("a call whose type is not its callee's"));
        }
        require(
            function.convention == call.convention,
            "the callee has another calling convention",
        )?;
        if let Some(name) = intrinsic_name(global.name()) {
            let builtin = library::intrinsic(name, &call.ty)
                .ok_or_else(|| Stop::unsupported(format_smolstr!("llvm.{name}")))?;
            return Ok((Some(Callee::Builtin(builtin)), None));
        }

        let is_library = is_library_call(global, &call.attrs.function, &caller.attrs.function);
        match (self.atlas.global_of(owner, object), &function.body) {
            (Some(id), Some(_)) if owner == self.alu.side && (!is_library || self.is_alone) => {
                Ok((Some(Callee::Defined(id)), Some(&function.attrs)))
            }
            (_, Some(_)) => {
                Err(Stop::unsupported(format_smolstr!("a definition of {}", global.name())))
            }
            (_, None) => self.identify_declared(global, call, is_library, object),
        }
    }

    /// An undefined function behaves as the source declares it, on both sides.
    fn identify_declared(
        &self,
        global: &Global,
        call: &Call,
        is_library: bool,
        object: ObjectId,
    ) -> Result<(Option<Callee>, Option<&'m AttrList>), Stop> {
        let unsupported = || Stop::unsupported(format_smolstr!("a call to {}", global.name()));
        let original = self
            .atlas
            .global_of(Side::Source, object)
            .and_then(|id| self.atlas.module(Side::Source)[id].function());
        if original.is_some_and(|function| function.body.is_some() || function.ty != call.ty) {
            return Err(Stop::unsupported("a call to a function that lost its definition"));
        }
        let declared = original.map(|function| &function.attrs);
        let lists = || declared.into_iter().chain([&call.attrs]);
        let has = |keyword| lists().any(|list| list.function.has(keyword));
        let layout = &self.module().layout;
        let builtin = library::function(global.name(), &call.ty, layout).filter(|_| is_library);
        match builtin.or_else(|| lists().find_map(|list| library::allocator(list, &call.ty))) {
            Some(builtin) => Ok((Some(Callee::Builtin(builtin)), declared)),
            None if is_library
                || self.is_alone
                || ["allockind", "allocsize", "returns_twice"].into_iter().any(has) =>
            {
                Err(unsupported())
            }
            None => Ok((None, declared)),
        }
    }
}

const NO_FUNCTION: Stop = Stop::Undefined("the callee is no function", None);
