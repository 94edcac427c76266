//! Our side of a worker's probes and patches.

use std::time::Duration;

use super::client::text;
use super::{Client, Patch, Reply, protocol};
use crate::code::Address;
use crate::process::QUERY_TIME;
use crate::{Codegen, Error, Pipeline, crash};

pub(crate) enum Sampled {
    Output(String),
    InvalidOutput(String),
    /// Each has the calls that were under way, innermost first.
    Stacks(Vec<Vec<Address>>),
}

impl Client {
    /// From the next run on: probes on these blocks, and on each call of these functions.
    pub fn set_probes(&mut self, blocks: &[Address], entries: &[Address]) {
        (self.probes, self.has_probes) = (Some(protocol::pack(&[blocks, entries])), false);
    }

    pub(super) fn follow_focus(&mut self) {
        let Some(focus) = self.spec.focus.clone() else { return };
        if let Some((edition, blocks)) = focus.probes_unless(self.edition) {
            self.edition = Some(edition);
            self.set_probes(&blocks, &[]);
        }
    }

    /// Runs the passes, or the code generator, and looks at the stack if that does not end well.
    pub fn sample(
        &mut self,
        ir: &str,
        pipeline: &Pipeline,
        limit: Duration,
    ) -> Result<Sampled, Error> {
        let pipeline = pipeline.to_string();
        let tag = if Codegen::of(&pipeline).is_some() {
            protocol::EMIT_ASSEMBLY
        } else {
            protocol::OPTIMIZE
        };
        // A case that ends at all takes a small part of its limit.
        let interval =
            u32::try_from((limit / 100).as_micros()).unwrap_or(u32::MAX).clamp(5_000, 50_000);
        self.request(protocol::SAMPLE_NEXT, protocol::pack(&[[interval]]), "", QUERY_TIME)?;
        Ok(match self.request(tag, &pipeline, ir, limit)? {
            Reply::Answer(protocol::DONE, output) => Sampled::Output(text(&output)),
            Reply::Answer(protocol::BAD_OUTPUT, both) => {
                Sampled::InvalidOutput(text(&both).split_once('\0').unwrap_or_default().1.into())
            }
            Reply::Answer(_, why) => return Err(Error::Rejected(text(&why))),
            Reply::Died(_, log) => Sampled::Stacks(crash::stacks(&log)),
            Reply::TimedOut => Sampled::Stacks(Vec::new()),
        })
    }

    /// The output with each patch in turn, where there is one and it is valid.
    pub fn try_patches(
        &mut self,
        ir: &str,
        pipeline: &Pipeline,
        patches: &[&Patch],
    ) -> Result<Vec<Option<String>>, Error> {
        let lists = protocol::pack(&patches.iter().map(|patch| patch.encode()).collect::<Vec<_>>());
        let (mut argument, tag) = (Vec::new(), protocol::TRY_PATCHES);
        _ = protocol::write(
            &mut argument,
            &[(tag, pipeline.to_string().as_bytes()), (tag, &lists)],
        );
        let mut outputs = vec![None; patches.len()];
        if let Reply::Answer(protocol::DONE, messages) =
            self.request(tag, argument, ir, QUERY_TIME)?
        {
            let mut messages = &messages[..];
            for output in &mut outputs {
                if let Ok((protocol::DONE, bytes)) = protocol::read(&mut messages) {
                    *output = Some(text(&bytes));
                }
            }
        }
        Ok(outputs)
    }
}
