//! An object in a sandbox: its code, its data, and a stub or a place for all that it leaves undefined.

use std::ops::{Range, RangeInclusive};

use misfold_ir::{
    Attr, AttrList, Feature, FloatKind, Function, FunctionType, Global, GlobalId, Metadata, Module,
    Name, Type, unescape,
};
use misfold_oracle::native::is_library_function;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::adapter::{Adapter, Style};
use crate::library::Routine;
use crate::link::{Linked, Object, Segment};
use crate::memory::{DATA, noise_at};
use crate::obstacles::{self, subtarget};
use crate::sandbox::Sandbox;
use crate::signature::{Signature, has_only_integers};
use crate::{Architecture, Compiled, Compiler};

/// The noise on each side of a declared variable, in which a stray write shows.
const MARGIN: u64 = 32;
/// The size that the oracle gives a declared variable whose type has none.
const UNKNOWN_SIZE: u64 = 256;
const NO_ADAPTER: &str = "a signature that LLVM cannot compile a call of";

pub struct Program {
    /// One for each function that was asked for.
    pub entries: FxHashMap<GlobalId, Result<Entry, Name>>,
    /// By the address of the stub.
    pub callees: FxHashMap<u64, Callee>,
    /// All that can be written, as it is before a run.
    pub data: Vec<u8>,
    /// The parts of it that change only where the source's run changes them.
    pub shared_data: Vec<Range<u64>>,
    /// Those of the globals that other modules can name.
    pub addresses: FxHashMap<GlobalId, u64>,
}

pub struct Entry {
    pub function: u64,
    pub adapter: u64,
    pub signature: Signature,
    pub subtarget: String,
    pub vscales: RangeInclusive<u32>,
    /// Why a divergence may be the emulator's fault.
    pub doubt: Option<&'static str>,
}

pub struct Callee {
    pub name: Name,
    /// Or why it cannot be called.
    pub service: Result<(Signature, Role), Name>,
    /// That of the callers which its adapter suits, unless it suits all.
    pub subtarget: Option<String>,
}

pub enum Role {
    /// The scene says what it does.
    External(GlobalId),
    Library(Routine),
    Exit,
    Abort,
}

struct Loader<'a> {
    module: &'a Module,
    architecture: Architecture,
    has_vector_unit: bool,
}

impl Program {
    pub fn load(
        sandbox: &mut Sandbox,
        code: &Compiled,
        object: &Object,
        functions: &[GlobalId],
        style: Style,
        compiler: &mut dyn Compiler,
    ) -> Result<Program, Name> {
        let (module, architecture) = (code.module, object.architecture);
        let has_vector_unit = architecture != Architecture::RiscV64 && !code.disables_features;
        let loader = Loader { module, architecture, has_vector_unit };
        let reached: Vec<_> = functions.iter().map(|&id| module.reachable([id])).collect();
        let entries: Vec<_> = reached.iter().map(|it| loader.entry(it, code, object)).collect();
        let mut callees = loader.callees(&reached, object);

        let yield_address = sandbox.runtime.yield_address;
        let caller = |entry: &Entry| Adapter::caller(&entry.signature, &entry.subtarget, style);
        let callers = entries.iter().flatten().map(caller);
        let called = callees.iter().filter_map(|(_, callee)| {
            let subtarget = callee.subtarget.as_deref().unwrap_or_default();
            Some(Adapter::callee(&callee.service.as_ref().ok()?.0, subtarget, style, yield_address))
        });
        let adapters: Vec<_> = callers.chain(called).collect();
        let adapters = sandbox.adapters(&adapters, &header(module), style, compiler);
        let (callers, mut called) = adapters.split_at(entries.iter().flatten().count());

        let (mut text, mut data) = (sandbox.free_code(), Segment::new(DATA));
        let mut imports = loader.declare_variables(&mut data)?;
        let declared_data = DATA.start..data.end();
        for (symbol, callee) in &mut callees {
            let mut target = yield_address;
            if callee.service.is_ok() {
                match called.split_off_first() {
                    Some(&Some(adapter)) => target = adapter,
                    _ => callee.service = Err(NO_ADAPTER.into()),
                }
            }
            imports.insert(symbol.clone(), text.add(&sandbox.runtime.stub(target), 16)?);
        }
        let linked = object.link(&mut text, &mut data, |symbol| imports.get(symbol).copied())?;
        sandbox.add_code(&text);

        let (mut addresses, mut shared_data) = (FxHashMap::default(), vec![declared_data]);
        for &id in module.globals().iter().filter(|&&id| !module[id].linkage.is_local()) {
            let symbol = symbol_of(&module[id]);
            let defined = linked.symbols.get(&symbol);
            if let Some(address) = defined.map(|it| it.start).or(imports.get(&symbol).copied()) {
                addresses.insert(id, address);
            }
            if module[id].variable().is_some() {
                shared_data.extend(defined.filter(|it| DATA.contains(&it.start)).cloned());
            }
        }
        let mut callers = callers.iter().copied();
        let place = |(entry, reached): (Result<Entry, Name>, &Vec<GlobalId>)| {
            let (entry, adapter) = (entry?, callers.next().flatten().ok_or(NO_ADAPTER)?);
            require_linked(module, reached, &linked)?;
            let is_lost = |id: &GlobalId| {
                let global = &module[*id];
                !global.linkage.is_local() && !global.is_intrinsic() && !addresses.contains_key(id)
            };
            let function = addresses.get(&reached[0]).filter(|_| !reached.iter().any(is_lost));
            let function = *function.ok_or("a global without a symbol")?;
            let doubt = reached.iter().find_map(|&id| {
                let place = linked.symbols.get(&symbol_of(&module[id]))?;
                architecture.misemulated(sandbox.memory.get(place.start, place.end - place.start)?)
            });
            Ok(Entry { adapter, function, doubt, ..entry })
        };
        let entries = entries.into_iter().zip(&reached).map(place);
        Ok(Program {
            entries: functions.iter().copied().zip(entries).collect(),
            callees: callees.into_iter().map(|(symbol, it)| (imports[&symbol], it)).collect(),
            data: data.bytes,
            shared_data,
            addresses,
        })
    }
}

impl Loader<'_> {
    /// The entry for the first of `reached`, without its addresses.
    fn entry(&self, reached: &[GlobalId], code: &Compiled, object: &Object) -> Result<Entry, Name> {
        obstacles::require_none(self.module, reached)?;
        let function = self.module[reached[0]].function().ok_or("an entry that is no function")?;
        let subtarget = subtarget(function);
        let extensions = format!("{}_{subtarget}", object.riscv_attributes().escape_ascii());
        let functions = reached.iter().filter_map(|&id| self.module[id].function());
        let defined: Vec<_> = functions.filter(|it| it.body.is_some()).collect();
        Ok(Entry {
            function: 0,
            adapter: 0,
            signature: self.signature(function, &subtarget)?,
            vscales: obstacles::vscales(
                self.architecture,
                &defined,
                &code.vector_bits,
                &extensions,
            )?,
            doubt: None,
            subtarget,
        })
    }

    fn signature(&self, function: &Function, subtarget: &str) -> Result<Signature, Name> {
        let has_vector_unit =
            self.has_vector_unit && !subtarget.contains(",-") && !subtarget.contains("\"-");
        let Function { ty, attrs, convention, .. } = function;
        Signature::new(self.architecture, has_vector_unit, ty, attrs, convention)
    }

    /// Each function that the module or its object needs from outside, with its symbol.
    fn callees(&self, reached: &[Vec<GlobalId>], object: &Object) -> Vec<(Vec<u8>, Callee)> {
        let module = self.module;
        let subtarget_of =
            |reached: &Vec<GlobalId>| Some(subtarget(module[reached[0]].function()?));
        let (mut callees, mut seen) = (Vec::new(), FxHashSet::default());
        for reached in reached {
            let subtarget = subtarget_of(reached).unwrap_or_default();
            for (id, global) in reached.iter().map(|&id| (id, &module[id])) {
                if let Some(function) = global.function().filter(|it| it.body.is_none())
                    && !global.is_intrinsic()
                    && seen.insert(symbol_of(global))
                {
                    callees.push((symbol_of(global), self.declared(id, function, &subtarget)));
                }
            }
        }
        let subtarget = reached.first().and_then(subtarget_of).unwrap_or_default();
        let variables = module.globals().iter().filter(|&&id| module[id].variable().is_some());
        seen.extend(variables.map(|&id| symbol_of(&module[id])));
        for symbol in object.undefined().filter(|&symbol| !seen.contains(symbol)) {
            let name = String::from_utf8_lossy(symbol);
            callees.push((symbol.to_vec(), self.of_library(name.into(), &subtarget)));
        }
        callees
    }

    fn declared(&self, id: GlobalId, function: &Function, subtarget: &str) -> Callee {
        let name = self.module[id].name().clone();
        if is_library_function(&self.module[id]) {
            return self.of_library(name, subtarget);
        }
        let mut callee = self.callee(name, Role::External(id), function, subtarget);
        let attrs = &function.attrs.function;
        if Routine::named(&callee.name, self.architecture).is_some() || attrs.has("allockind") {
            callee.service = Err(unprovided(&callee.name));
        } else if !attrs.memory().inaccessible.is_all() && !attrs.has("noreturn") {
            callee.service = Err("a call of a function without state, in machine code".into());
        } else if function.ty.variadic {
            callee.service = Err("a variadic call in machine code".into());
        }
        callee
    }

    fn of_library(&self, name: Name, subtarget: &str) -> Callee {
        let (ty, role) = match (name.as_str(), Routine::named(&name, self.architecture)) {
            (_, Some(routine)) => (routine.ty, Role::Library(routine)),
            ("exit" | "_Exit", _) => (FunctionType::new(Type::Void, [Type::I32]), Role::Exit),
            ("abort", _) => (FunctionType::new(Type::Void, []), Role::Abort),
            _ => return Callee { service: Err(unprovided(&name)), name, subtarget: None },
        };
        let passes_half_as_integer = self.architecture == Architecture::RiscV64
            && !self.module.dialect.has(Feature::RiscVHalfCalls);
        let passed = |&ty: &Type| match ty {
            Type::Float(FloatKind::Half) if passes_half_as_integer => Type::I16,
            _ => ty,
        };
        let ty =
            FunctionType::new(passed(&ty.result), Vec::from_iter(ty.params.iter().map(passed)));
        let mut attrs = AttrList::default();
        if ty.result == Type::I32 {
            attrs.result.insert(Attr::flag("signext"));
        }
        self.callee(name, role, &Function { attrs, ..Function::new(ty, None) }, subtarget)
    }

    fn callee(&self, name: Name, role: Role, function: &Function, subtarget: &str) -> Callee {
        let service = self.signature(function, subtarget).map(|signature| (signature, role));
        let subtarget = (!has_only_integers(&function.ty)).then(|| subtarget.to_owned());
        Callee { name, service, subtarget }
    }

    /// Gives each declared variable no more alignment than it is said to have.
    fn declare_variables(&self, data: &mut Segment) -> Result<FxHashMap<Vec<u8>, u64>, Name> {
        let (layout, mut places) = (&self.module.layout, FxHashMap::default());
        for global in self.module.globals().iter().map(|&id| &self.module[id]) {
            let Some(variable) = global.variable().filter(|_| global.is_declaration()) else {
                continue;
            };
            let align = global.align.unwrap_or_else(|| layout.preferred_align(variable.ty));
            let size = Some(layout.alloc_size(variable.ty)).filter(|&size| size > 0);
            let address = (data.end() + MARGIN).next_multiple_of(align) | align;
            let room = size.unwrap_or(UNKNOWN_SIZE).saturating_add(address - data.end() + MARGIN);
            data.reserve(room, 1)?;
            places.insert(symbol_of(global), address);
        }
        data.bytes = noise_at(data.start()..data.end());
        Ok(places)
    }
}

fn unprovided(name: &str) -> Name {
    format!("a call to {name} in machine code").into()
}

fn symbol_of(global: &Global) -> Vec<u8> {
    let name = unescape(global.name());
    name.strip_prefix(b"\x01").unwrap_or(&name).to_vec()
}

/// What a module of adapters must have in common with `module`.
fn header(module: &Module) -> String {
    let mut header =
        format!("target triple = {:?}\n", module.triple.as_deref().unwrap_or_default());
    header += &format!("target datalayout = {:?}\n", module.layout.text());
    let flags = module.named_metadata.iter().filter(|(name, _)| name == "llvm.module.flags");
    for flag in flags.flat_map(|(_, flags)| flags).filter_map(|flag| module.node(flag)) {
        if let [_, key, value] = &flag.fields[..]
            && let (Metadata::String(key), Metadata::String(abi)) = (&key.value, &value.value)
            && key == "target-abi"
        {
            header +=
                &format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{key}\", !\"{abi}\"}}\n");
        }
    }
    header
}

/// Fails if a relocation could not be done in what is reached, or in what has no symbol.
fn require_linked(module: &Module, reached: &[GlobalId], linked: &Linked) -> Result<(), Name> {
    for (place, what) in &linked.faults {
        let holds = |id: &GlobalId| {
            linked.symbols.get(&symbol_of(&module[*id])).is_some_and(|it| it.contains(place))
        };
        if reached.iter().any(holds) || !module.globals().iter().any(holds) {
            return Err(what.clone());
        }
    }
    Ok(())
}
