//! Uses the core's whole Rust interface on inputs that the compiler cannot know.

use core::hint::black_box as any;

use cases::Visitor;
use seqmill_core::Error;
use seqmill_core::automata::*;
use seqmill_core::firmware::{Checksum, Table, TableParts};
use seqmill_core::heapless::Vec;
use seqmill_core::mask::{Clipping, Given, Mask, PhoneKind, runs};
use seqmill_core::random::{Purpose, below};
use seqmill_core::sampling::{IndexMap, SampleSet, WeightTable};

struct Uses<'a>(&'a Examples, &'a mut [u8], &'a mut [u8], &'a mut [i32], &'a mut [i32]);

impl Visitor for Uses<'_> {
    #[inline(never)]
    fn visit<A: Automaton>(&mut self, _: &str, task: &A) -> Result<(), Error> {
        let (Self(examples, tokens, labels, wide_tokens, wide_labels), task) = (any(self), any(task));
        examples.steps(task, any(0)).fill(tokens, labels)?;
        let mut own = examples.address(Purpose::Tokens, any(0), any(0)).stream();
        Steps::new(task, examples.lengths, &mut own).fill(wide_tokens, wide_labels)?;
        let (mut first, mut second) = any((Vec::<u16, 8>::new(), Vec::<u16, 8>::new()));
        examples.steps(task, any(0)).append(&mut first, &mut second)?;
        any(Checksum::NEW.with_example(examples.steps_in(any(Split::TEST), task, any(0))?));
        any((first, second, examples.batch_length(any(0)), below(&mut own, any(0))));
        label(task, wide_tokens, labels)
    }
}

#[unsafe(no_mangle)]
fn prove_tasks(uses: &mut Uses, parts: TableParts) -> Result<(), Error> {
    cases::tasks(uses)?;
    uses.visit("", &Table::new(parts)?)
}

#[unsafe(no_mangle)]
fn prove_scenarios() {
    any(cases::SCENARIOS);
}

/// What the scenarios leave out.
#[unsafe(no_mangle)]
fn prove_the_rest(
    set: &mut SampleSet,
    map: IndexMap,
    mask: Mask,
    ids: &[u32],
    out: &mut [u32],
) -> Result<(), Error> {
    any((runs(ids).count(), PhoneKind::of(any(""), any(&[""][..])), set.cell(any(0), any(0))));
    any(Clipping { length: 1, factor: 1 }).draw(any(0), &mut Given(ids))?;
    mask.apply(ids, any(1), 0, out)?;
    any(map.map_list(ids, out)?);
    WeightTable::from_slots(any(&[]))?.fill(any(0), any(0), any(0), any(1), out);
    let mut view = set.view(any(None), any(None), any(true))?;
    any((view.visits().count(), view.uniform()));
    Ok(())
}

/// This one can panic, which shows that the proof can fail.
#[unsafe(no_mangle)]
fn canary(items: &[u8], index: usize) -> u8 {
    items[index]
}
