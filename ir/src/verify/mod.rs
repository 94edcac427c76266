//! The verifier. What it accepts is well typed and in SSA form, and keeps the rules of LLVM's own
//! verifier that an edit is likely to break. It does not look inside debug info.
//!
//! It goes by the newest release. What an older one lacks is for the printer to say.

mod attributes;
mod calls;
mod constants;
mod flow;
mod globals;
mod instructions;
mod metadata;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::instructions::operand_mismatch;
use crate::{BlockId, GlobalId, Module, Printer, Type};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct VerifyError {
    /// Where the fault is in the text that the module was parsed from, or else 0.
    pub line: u32,
    pub message: String,
}

/// What is wrong, without where.
type Check<T = ()> = Result<T, String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}
use ensure;

/// Finds the first fault in a module, if it has one.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    verify_globals(module, module.globals())
}

/// The same for some of its globals: enough after an edit that changed only their insides.
pub fn verify_globals(module: &Module, globals: &[GlobalId]) -> Result<(), VerifyError> {
    faults(module, globals).next().map_or(Ok(()), |(_, error)| Err(error))
}

/// The first fault of each global that has one.
pub(crate) fn faults(
    module: &Module,
    globals: &[GlobalId],
) -> impl Iterator<Item = (GlobalId, VerifyError)> {
    let verifier = Verifier {
        module,
        live: module.globals().iter().copied().collect(),
        comdats: module.comdats.iter().map(|(name, _)| name.as_str()).collect(),
        sized: RefCell::default(),
        blocks: RefCell::default(),
        intrinsics: RefCell::default(),
    };
    let check = move |id: GlobalId| {
        let global = &module[id];
        verifier.global(id, global).map_err(|message| VerifyError {
            line: global.line,
            message: format!("in {}: {message}", Printer::new(module).global(id)),
        })?;
        let Some((function, body)) = global.function().zip(global.body()) else { return Ok(()) };
        flow::verify_body(&verifier, id, function, body)
    };
    globals.iter().filter_map(move |&id| Some((id, check(id).err()?)))
}

struct Verifier<'m> {
    module: &'m Module,
    live: FxHashSet<GlobalId>,
    comdats: FxHashSet<&'m str>,
    sized: RefCell<FxHashMap<Type, bool>>,
    /// The blocks, but for the entry, of each function that has had a block's address taken.
    blocks: RefCell<FxHashMap<GlobalId, FxHashSet<BlockId>>>,
    /// The intrinsics whose declarations have been checked.
    intrinsics: RefCell<FxHashMap<GlobalId, calls::Declared>>,
}

impl Verifier<'_> {
    fn check_sized(&self, ty: Type) -> Check {
        let is_sized = match ty.is_aggregate() {
            true => *self.sized.borrow_mut().entry(ty).or_insert_with(|| ty.is_sized()),
            false => ty.is_sized(),
        };
        ensure!(is_sized, "the type `{ty}` has no size");
        Ok(())
    }
}

fn check_alignment(bytes: u64) -> Check {
    ensure!(bytes.is_power_of_two() && bytes <= 1 << 32, "{bytes} is not a valid alignment");
    Ok(())
}
