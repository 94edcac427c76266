//! Test functions from bytes.

use misfold_ir::{Attr, Dialect, Linkage, Module, Name};
use smol_str::format_smolstr;

use crate::Platform;
use crate::builder::Builder;
use crate::choices::{Choices, case_bytes};
use crate::function::{emit_ret, finish, reserve};
use crate::mix::Mix;
use crate::shapes::{some_statements, statement, statements};
use crate::weights::{Profile, profiles_for};

/// Generates functions that give a pipeline's passes something to do.
#[derive(Clone)]
pub struct Generator {
    profiles: Vec<(&'static Profile, u8)>,
    dialect: Dialect,
}

impl Generator {
    /// Only the names of the passes in `pipeline` matter. If none is known, a bit of everything
    /// is generated.
    pub fn new(pipeline: &str, dialect: Dialect) -> Generator {
        Generator { profiles: profiles_for(pipeline), dialect }
    }

    /// A module in which case `N` is the function `@fN`, with its own globals and callees named
    /// `@fN.…`. A case does not depend on which others are in the module.
    pub fn module(
        &self,
        seed: u64,
        cases: impl IntoIterator<Item = u64>,
        platform: &Platform,
    ) -> Module {
        let mut module = self.empty_module(platform);
        for case in cases {
            let bytes = case_bytes(seed, case);
            self.add_case(
                &mut module,
                format_smolstr!("f{case}"),
                &mut Choices::new(&bytes),
                platform,
            );
        }
        module
    }

    /// A module of one case, for a platform that the bytes choose. Any bytes will do. The first
    /// two lines settle the platform and the mix of features, and each further line is a statement.
    pub fn module_from_bytes(&self, bytes: &[u8]) -> Module {
        let mut choices = Choices::of_lines(bytes);
        let platform = Platform::draw(&mut choices, self.dialect);
        let mut module = self.empty_module(&platform);
        self.add_case(&mut module, "f0".into(), &mut choices, &platform);
        module
    }

    fn empty_module(&self, platform: &Platform) -> Module {
        let mut module = Module::new(self.dialect);
        module.triple = Some(platform.triple.clone()).filter(|triple| !triple.is_empty());
        module.layout = platform.layout.clone();
        module
    }

    fn add_case(
        &self,
        module: &mut Module,
        name: Name,
        choices: &mut Choices,
        platform: &Platform,
    ) {
        let profile = match &platform.back_end {
            Some(back_end) => back_end.draw_profile(choices),
            None => choices.weighted(&self.profiles),
        };
        let cpu = choices.pick_any(platform.cpus.iter());
        let mut mix = Mix::draw(choices, profile, platform.has_scalable_vectors());
        if let Some(back_end) = &platform.back_end {
            back_end.fit(&mut mix, choices);
        }
        let (theme, before) = (mix.theme, mix.statements as i64 / 3);
        let id = reserve(module, name, Linkage::External);
        let mut builder = Builder::new(module, choices, mix, id);
        if let Some(&cpu) = cpu {
            builder.attrs.function.insert(Attr::String("target-cpu".into(), cpu.into()));
        }
        some_statements(&mut builder, 0, before);
        statement(&mut builder, Some(theme));
        statements(&mut builder, usize::MAX);
        emit_ret(&mut builder, true);
        finish(builder);
    }
}
