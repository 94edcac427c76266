//! Compiles what the runner needs besides the code under test.

use misfold_driver::{Codegen, Emitted, Error, FileType, Optimizer};
use misfold_runner::{Compiler, Style};

pub struct Helpers<'a> {
    pub optimizer: &'a mut Optimizer,
    pub step: &'a Codegen,
    /// The first fault of the machine, or an interruption.
    pub error: Option<Error>,
}

impl Helpers<'_> {
    /// Level 0 is the fastest. The second opinion is from the selector under test, if that is
    /// another, so that a mere disagreement between two selectors is not blamed on the function.
    fn step_for(&self, style: Style) -> Codegen {
        let plain = Codegen { verify: false, pic: false, ..self.step.clone() };
        match style {
            Style::Whole => Codegen { level: 0, global_isel: false, ..plain },
            Style::ByLane if plain.level == 0 && !plain.global_isel => {
                Codegen { level: 2, ..plain }
            }
            Style::ByLane => plain,
        }
    }

    fn object(&mut self, ir: &str, step: &Codegen) -> Option<Vec<u8>> {
        let limit = self.optimizer.time_limit(ir);
        match self.optimizer.emit(ir, step, FileType::Object, limit) {
            Ok(Emitted::File(object)) => return Some(object),
            Ok(_) | Err(Error::Rejected(_)) => {}
            Err(error) => _ = self.error.get_or_insert(error),
        }
        None
    }
}

impl Compiler for Helpers<'_> {
    fn assemble(&mut self, ir: &str, features: &[&str]) -> Option<Vec<u8>> {
        let features = features.iter().map(|&feature| feature.into()).collect();
        self.object(ir, &Codegen { features, ..Codegen::at_level(0) })
    }

    fn compile(&mut self, ir: &str, style: Style) -> Option<Vec<u8>> {
        self.object(ir, &self.step_for(style))
    }

    fn identity(&self, style: Style) -> String {
        identity(self.optimizer, &self.step_for(style))
    }
}

/// Equal for two code generators only if they are the same, and set up alike.
pub fn identity(optimizer: &Optimizer, step: &Codegen) -> String {
    let spec = optimizer.spec();
    format!("{:?} {:?} {step}", spec.selector(), spec.flags)
}
