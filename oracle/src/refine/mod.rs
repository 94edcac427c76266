//! Whether what the target's run let a caller see is something that the source's allows.

mod threads;

use misfold_ir::{FloatKind, Name};
use rustc_hash::FxHashSet;

use crate::arithmetic::{Format, class};
use crate::lane::{Lane, State};
use crate::layout::Scalar;
use crate::memory::{Byte, Kind, Life, Location, ObjectId, PAGE};
use crate::observation::Observation;
use crate::rules::Rules;
use crate::stop::Stop;

pub enum Fit {
    Refines,
    /// Another of the source's runs might match.
    Unsure,
    /// They differ in their calls to this function, or to others that LLVM may rewrite.
    Rewritten(Name),
    Differs(Difference),
}

/// Where two runs were seen to differ. `Memory` has the place on each side, and `Call` is about
/// the callee or whether there is a call at all.
#[derive(Clone, Debug)]
pub enum Difference {
    Ending,
    Result {
        lane: usize,
    },
    Memory([Location; 2]),
    Freed(ObjectId),
    Call(usize),
    Argument {
        call: usize,
        lane: usize,
    },
    CallMemory {
        call: usize,
        window: usize,
        offset: usize,
    },
    Output,
    Volatile,
    NewStore(Location),
    /// The source's fence or atomic access that the target has no match for.
    Synchronization(usize),
    /// Before this call, or else before the end.
    FloatExceptions(Option<usize>),
}

impl Difference {
    /// The number of the external call that it is about.
    pub fn call(&self) -> Option<usize> {
        match *self {
            Self::Call(call) | Self::Argument { call, .. } | Self::CallMemory { call, .. } => {
                Some(call)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Match {
    Yes,
    Maybe,
    No,
}

impl From<bool> for Match {
    fn from(is_same: bool) -> Match {
        if is_same { Match::Yes } else { Match::No }
    }
}

struct Comparison<'a> {
    source: Observation<'a>,
    target: Observation<'a>,
    rules: Rules,
    is_unsure: bool,
    /// Whether the functions have returned, so that their own objects and loans are gone.
    has_returned: bool,
    /// Heap blocks of the two sides that the caller can reach in the same way.
    blocks: Vec<[ObjectId; 2]>,
    paired: FxHashSet<ObjectId>,
}

/// Compares two runs of functions whose result has the lanes `result`.
pub fn refines<'a>(
    source: Observation<'a>,
    target: Observation<'a>,
    result: &[Scalar],
    rules: Rules,
) -> Fit {
    let (is_unsure, has_returned, blocks, paired) = Default::default();
    let mut comparison =
        Comparison { source, target, rules, is_unsure, has_returned, blocks, paired };
    let events = [comparison.source.events, comparison.target.events];
    if let Some(name) = events.iter().find_map(|events| events.library_call.as_ref())
        && (comparison.calls().is_err() || events[0].output != events[1].output)
    {
        return Fit::Rewritten(name.clone());
    }
    match comparison.runs(result) {
        Err(difference)
            if difference.call().is_some() && comparison.source.events.has_muted_call =>
        {
            Fit::Unsure
        }
        Err(difference) if !comparison.source.doubt => Fit::Differs(difference),
        Ok(()) if !comparison.is_unsure => Fit::Refines,
        _ => Fit::Unsure,
    }
}

impl Comparison<'_> {
    fn expect(&mut self, found: impl Into<Match>, otherwise: Difference) -> Result<(), Difference> {
        let found = found.into();
        self.is_unsure |= found == Match::Maybe;
        if found == Match::No { Err(otherwise) } else { Ok(()) }
    }

    fn runs(&mut self, result: &[Scalar]) -> Result<(), Difference> {
        let ends = [self.source.end, self.target.end];
        let has_failed = matches!(ends[1], Err(Stop::Undefined(..) | Stop::Crashed(_)));
        self.expect(!has_failed, Difference::Ending)?;
        self.calls()?;
        if *ends[1] == Err(Stop::Lost) {
            return self.expect(Match::Maybe, Difference::Ending);
        }
        self.expect(ends[0] == ends[1], Difference::Ending)?;

        let (source, target) = (self.source.events, self.target.events);
        let same_output = source.output == target.output && source.streams == target.streams;
        let same_volatile =
            source.volatile == target.volatile || source.has_volatile_blocks || ends[0].is_err();
        self.expect(same_output, Difference::Output)?;
        self.expect(same_volatile, Difference::Volatile)?;
        if !matches!(ends[0], Ok(()) | Err(Stop::Unwinding(_))) {
            return Ok(());
        }
        self.has_returned = true;
        for (lane, &scalar) in result.iter().enumerate().filter(|_| ends[0].is_ok()) {
            let found = self.lanes(self.source.result[lane], self.target.result[lane], scalar);
            self.expect(found, Difference::Result { lane })?;
        }
        self.memory()?;
        let [source, target] =
            [&self.source, &self.target].map(|side| side.events.float_exceptions);
        self.expect(
            self.target.is_machine_code || source.allow(&target),
            Difference::FloatExceptions(None),
        )?;
        self.threads()
    }

    fn calls(&mut self) -> Result<(), Difference> {
        let (source, target) = (&self.source.events.calls, &self.target.events.calls);
        let has_strayed = *self.target.end == Err(Stop::Strayed);
        let replayed = target.len() - usize::from(has_strayed);
        for (call, (source, target)) in source.iter().zip(&target[..replayed]).enumerate() {
            self.expect(source.output_len == target.output_len, Difference::Output)?;
            let raises_alike = source.float_exceptions.allow(&target.float_exceptions);
            self.expect(
                raises_alike || self.target.is_machine_code,
                Difference::FloatExceptions(Some(call)),
            )?;
            for (lane, (before, after)) in
                source.arguments.iter().zip(&target.arguments).enumerate()
            {
                let kind = self.source.memory.object(before.lane.provenance.object).kind;
                // Only what is behind such a pointer counts, and the windows have that.
                let is_replaceable = before.is_anonymous
                    && (kind.is_placed() || kind.is_constant())
                    && after.lane.is_definite();
                let found = if is_replaceable {
                    Match::Yes
                } else {
                    self.lanes(before.lane, after.lane, before.scalar)
                };
                self.expect(found, Difference::Argument { call, lane })?;
            }
            for (window, (before, after)) in source.windows.iter().zip(&target.windows).enumerate()
            {
                for (offset, (&before, &after)) in before.read.iter().zip(&after.read).enumerate() {
                    let found = self.bytes(before, after);
                    self.expect(found, Difference::CallMemory { call, window, offset })?;
                }
            }
        }
        let is_complete = replayed == source.len() || *self.target.end == Err(Stop::Lost);
        self.expect(is_complete && !has_strayed, Difference::Call(replayed))
    }

    fn memory(&mut self) -> Result<(), Difference> {
        if self.source.memory.writes + self.target.memory.writes > 0 {
            let touched = self.source.memory.touched().iter().chain(self.target.memory.touched());
            let is_compared = |id: &ObjectId| {
                let kind = self.source.memory.object(*id).kind;
                kind.is_shared() && !kind.is_constant()
            };
            let mut shared: smallvec::SmallVec<[_; 8]> =
                touched.copied().filter(is_compared).collect();
            shared.sort_unstable();
            shared.dedup();
            shared.into_iter().try_for_each(|id| self.objects([id, id]))?;
        }
        while let Some(blocks) = self.blocks.pop() {
            self.objects(blocks)?;
        }
        Ok(())
    }

    fn objects(&mut self, ids: [ObjectId; 2]) -> Result<(), Difference> {
        let (source, target) =
            (self.source.memory.object(ids[0]), self.target.memory.object(ids[1]));
        if source.life == Life::Freed {
            return Ok(());
        }
        let (size, is_alive) = (source.size.min(target.size), target.life != Life::Freed);
        let mut pages: smallvec::SmallVec<[u64; 16]> =
            source.pages.iter().chain(&target.pages).map(|page| page.0).collect();
        // Two blocks may differ in what they are filled with.
        if source.kind == Kind::Heap {
            pages.push(0);
        }
        pages.sort_unstable();
        pages.dedup();
        self.expect(is_alive, Difference::Freed(ids[0]))?;
        pages
            .into_iter()
            .filter(|page| page * PAGE < size)
            .try_for_each(|page| self.page(ids, page * PAGE, (size - page * PAGE).min(PAGE)))
    }

    fn page(&mut self, ids: [ObjectId; 2], offset: u64, size: u64) -> Result<(), Difference> {
        let at = ids.map(|object| Location { object, offset });
        let mut done = 0;
        while done < size {
            let (Ok(source), Ok(target)) = (
                self.source.memory.bytes_from(at[0].plus(done)),
                self.target.memory.bytes_from(at[1].plus(done)),
            ) else {
                return self.expect(Match::Maybe, Difference::Ending);
            };
            let is_plainly_same = |(a, b): &(&Byte, &Byte)| {
                a.value == b.value
                    && ((a.state | b.state) - State::PRISTINE).is_empty()
                    && a.provenance.object.0 | b.provenance.object.0 == 0
            };
            let mut pairs = (done..size).zip(source.iter().zip(&*target));
            let Some((index, (&before, &after))) = pairs.find(|(_, pair)| !is_plainly_same(pair))
            else {
                break;
            };
            let found = self.bytes(before, after);
            self.expect(found, Difference::Memory(at.map(|at| at.plus(index))))?;
            done = index + 1;
        }
        Ok(())
    }

    fn bytes(&mut self, source: Byte, target: Byte) -> Match {
        let (source, target) = (Lane::from(source), Lane::from(target));
        if source.provenance.object == ObjectId::NONE && target.provenance.object == ObjectId::NONE
        {
            return self.lanes(source, target, Scalar::Int(8));
        }
        self.with_poison(source, target, |this| this.pointers(source, target, false))
    }

    fn with_poison(
        &mut self,
        source: Lane,
        target: Lane,
        compare: impl FnOnce(&mut Self) -> Match,
    ) -> Match {
        // A pointer that was not to be captured is of no use to the caller.
        if source.is_poison() || self.has_returned && self.source.memory.is_revoked(&source) {
            return Match::Yes;
        }
        let undef_bits = if source.state.contains(State::UNDEF) { source.unknown } else { 0 };
        let is_less_defined =
            target.is_poison() || target.is_surely_undef() && target.unknown & !undef_bits != 0;
        match if is_less_defined { Match::No } else { compare(self) } {
            Match::No if source.state.contains(State::RISKY) => Match::Maybe,
            found => found,
        }
    }

    fn lanes(&mut self, source: Lane, target: Lane, scalar: Scalar) -> Match {
        if scalar == Scalar::Byte {
            return self.bytes(source.into(), target.into());
        }
        self.with_poison(source, target, |this| match scalar {
            Scalar::Ptr { .. } => this.pointers(source, target, true),
            Scalar::Float(kind)
                if this.rules.nans_are_equal && are_nans(kind, [source, target]) =>
            {
                Match::Yes
            }
            _ => bits(source, target),
        })
    }

    /// Two pointers or, unless `is_whole`, one byte of each.
    fn pointers(&mut self, source: Lane, target: Lane, is_whole: bool) -> Match {
        let ids = [source.provenance.object, target.provenance.object];
        let (before, after) =
            (self.source.memory.object(ids[0]), self.target.memory.object(ids[1]));
        let goes_by_address = self.rules.pointers_are_addresses;
        let maybe_unless = |is_same| if is_same { Match::Yes } else { Match::Maybe };
        let is_unknowable = self.target.is_machine_code && before.kind.is_placed();
        if is_unknowable || self.has_returned && before.kind == Kind::Stack {
            return Match::Yes;
        }
        if source.unknown != 0 || ids[0] <= ObjectId::ANY {
            return if after.kind.is_placed() && bits(source, target) == Match::No {
                Match::Maybe
            } else {
                bits(source, target)
            };
        }
        if self.has_returned && self.target.memory.is_revoked(&target) && !goes_by_address {
            return Match::No;
        }
        if !before.kind.is_placed() {
            // Memory that holds an address as an integer is as good as memory that holds the pointer.
            let keeps_provenance = ids[0] == ids[1]
                || ids[1] == ObjectId::ANY
                || ids[1] == ObjectId::NONE && !is_whole
                || goes_by_address;
            let is_same = keeps_provenance && source.bits == target.bits;
            return if after.kind.is_placed() && after.kind.is_constant() {
                maybe_unless(is_same)
            } else {
                is_same.into()
            };
        }

        let same_offset = !is_whole
            || source.bits.wrapping_sub(before.base.into())
                == target.bits.wrapping_sub(after.base.into());
        let is_inside = is_whole && before.offset_of(source.bits, 0).is_some();
        match (before.kind, after.kind) {
            (Kind::Heap, Kind::Heap) if before.size == after.size => {
                if self.has_returned && self.paired.insert(ids[0]) {
                    self.blocks.push(ids);
                }
                same_offset.into()
            }
            (Kind::Stack, Kind::Stack) => maybe_unless(same_offset),
            (Kind::Global { .. }, _) if ids[0] == ids[1] => {
                maybe_unless(source.bits == target.bits)
            }
            (Kind::Stack | Kind::Heap, Kind::Input { is_own: false }) if !goes_by_address => {
                Match::No
            }
            (_, Kind::Nothing) if is_inside && ids[1] == ObjectId::NONE => Match::No,
            _ => Match::Maybe,
        }
    }
}

fn bits(source: Lane, target: Lane) -> Match {
    match source.bits ^ target.bits {
        0 => Match::Yes,
        differing if differing & !source.unknown != 0 => Match::No,
        _ if source.state.contains(State::INEXACT) => Match::Maybe,
        _ => Match::Yes,
    }
}

fn are_nans(kind: FloatKind, lanes: [Lane; 2]) -> bool {
    lanes.iter().all(|lane| Format::of(kind).is(lane.bits, class::NAN))
}
