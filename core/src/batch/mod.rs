//! The vector kernel, which fills whole batches with exactly what [`Examples::steps`] gives.
//!
//! It takes sixteen rows at a time, in tiles small enough for the first-level cache:
//!
//! 1. **Draw.** Each row's stream runs in one vector lane and yields *codes*. A code holds the
//!    draws of as many positions as one step in the [`Table`] covers.
//! 2. **Walk.** The sixteen machines read their codes side by side, so that no lookup waits for
//!    the one before it. A task with no table runs its own step function on all lanes instead.
//! 3. **Emit.** Tokens and labels are widened and copied to the rows.
//!
//! A row or two on their own take the same stages with a single lane. The kernel needs up to
//! 64 KiB of stack; firmware uses [`Steps`](crate::automata::Steps).

mod cues;
mod draw;
mod emit;
mod guided;
mod lanes;
mod product;
mod table;
mod walk;

pub use fearless_simd::Level;
pub use guided::Guided;
pub use product::multiply;
pub use table::{Run, Runs, Table};

use self::draw::Drawer;
use self::product::ProductWalker;
use self::walk::{Stepper, TableWalker, Walked, Walker};
use crate::Error;
use crate::automata::{Automaton, Cues, Element, Examples, Law, check_fit};

const LANES: usize = 16;
/// How many codes a tile holds, over all lanes.
const TILE: usize = 128 * LANES;
/// With fewer rows than this, idle lanes cost more than the vectors gain.
const FEW_ROWS: usize = 3;

/// A word for each lane.
type Lanes = [u32; LANES];

/// Part of a block of rows, on its way through the stages. Code `p` of lane `l` is at `p * lanes + l`.
#[repr(C, align(64))]
struct Tile {
    second: [u32; TILE],
    /// The codes. One spare word takes the writes that are not wanted.
    first: [u32; TILE + 1],
    lanes: usize,
    /// How many codes each lane has.
    places: usize,
    /// Where in its row the first code begins.
    position: u32,
}

impl Tile {
    const EMPTY: Self = Self { first: [0; TILE + 1], second: [0; TILE], lanes: 0, places: 0, position: 0 };

    #[inline(always)]
    fn codes(&mut self) -> &mut [u32] {
        &mut self.first[..self.places * self.lanes]
    }

    /// Both planes, in pieces of `L`.
    #[inline(always)]
    fn planes<const L: usize>(&mut self) -> impl Iterator<Item = (&mut [u32; L], &mut [u32; L])> {
        self.first[..self.places * self.lanes].as_chunks_mut().0.iter_mut().zip(self.second.as_chunks_mut().0)
    }
}

/// Which example a row holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pick {
    /// The example's index.
    pub index: u64,
    /// How many earlier attempts at it were rejected; normally 0.
    pub redraw: u32,
}

/// The buffers of a batch. Row `r` starts at `r * pitch` in both, and is padded to the task's longest.
#[derive(Debug)]
pub struct Rows<'a, T> {
    /// Receives the tokens, padded with `pad`.
    pub tokens: &'a mut [T],
    /// Receives the labels, padded with [`Element::IGNORED`].
    pub labels: &'a mut [T],
    /// Receives the length of each row, and says how many rows there are.
    pub lengths: &'a mut [u32],
    /// The distance between rows, at least the longest row.
    pub pitch: usize,
    /// The token that fills short rows.
    pub pad: T,
}

impl<T: Copy> Rows<'_, T> {
    /// The same rows, for a shorter time.
    pub fn reborrow(&mut self) -> Rows<'_, T> {
        Rows { tokens: self.tokens, labels: self.labels, lengths: self.lengths, ..*self }
    }

    /// The rows before `row`, and the rest. If the buffers end early, [`fill`] will say so.
    pub fn split_at(self, row: usize) -> (Self, Self) {
        let Self { tokens, labels, lengths, pitch, pad } = self;
        let cut = row.saturating_mul(pitch).min(tokens.len()).min(labels.len());
        let (tokens, labels) = (tokens.split_at_mut(cut), labels.split_at_mut(cut));
        let lengths = lengths.split_at_mut(row.min(lengths.len()));
        (
            Self { tokens: tokens.0, labels: labels.0, lengths: lengths.0, pitch, pad },
            Self { tokens: tokens.1, labels: labels.1, lengths: lengths.1, pitch, pad },
        )
    }
}

/// Fills `rows`. `pick(r, picks)` names the examples for the rows from number `r` on.
///
/// A table changes the speed and nothing else. The `seqmill` crate derives one from any automaton.
///
/// ```
/// use seqmill_core::automata::{Examples, Lengths, Quaternion};
/// use seqmill_core::batch::{Level, Pick, Rows, fill};
///
/// let examples = Examples::new(7, Lengths::fixed(10)?);
/// let (mut tokens, mut labels, mut lengths) = ([0u8; 320], [0u8; 320], [0; 32]);
/// let rows = Rows { tokens: &mut tokens, labels: &mut labels, lengths: &mut lengths, pitch: 10, pad: 0 };
/// let in_turn = |first, picks: &mut [Pick]| {
///     picks.iter_mut().zip(first..).for_each(|(pick, row)| *pick = Pick { index: row as u64, redraw: 0 })
/// };
/// fill(Level::baseline(), &Quaternion, None, &examples, &in_turn, rows)?;
/// assert!(examples.steps(&Quaternion, 31).map(|step| step.label as u8).eq(labels[310..].iter().copied()));
/// # Ok::<(), seqmill_core::Error>(())
/// ```
///
/// # Panics
///
/// May panic if `table` belongs to another automaton.
pub fn fill<A: Automaton, T: Element>(
    level: Level,
    automaton: &A,
    table: Option<&Table>,
    examples: &Examples,
    pick: &dyn Fn(usize, &mut [Pick]),
    rows: Rows<T>,
) -> Result<(), Error> {
    check_fit::<T>(automaton)?;
    let width = automaton.row_length(examples.lengths.max());
    let job = Job {
        blocks: Blocks::new(level, examples, width, table.map_or(1, Table::stride)),
        examples,
        law: automaton.law(),
        cues: automaton.cues(),
        row_length: &|length| automaton.row_length(length),
    };
    let run = |walker: &mut dyn Walker| job.blocks.fill(&mut (Drawer::new(&job), walker), pick, rows);
    match table {
        None => run(&mut Stepper::new(automaton, None)),
        Some(Table::Tokens(tokens)) => run(&mut Stepper::new(automaton, Some(tokens))),
        Some(Table::Product { factors, tables }) => run(&mut ProductWalker::new(factors, tables)?),
        Some(&table) => run(&mut TableWalker::new(table)),
    }
}

/// What drawing needs to know of a task. It is not generic, so all tasks share one kernel.
struct Job<'a> {
    blocks: Blocks,
    examples: &'a Examples,
    law: Law<'a>,
    cues: Cues,
    row_length: &'a dyn Fn(u32) -> u32,
}

/// The first two stages.
trait Source {
    /// Starts a block of rows in this many lanes, and writes the length of each.
    fn open(&mut self, picks: &[Pick; LANES], lanes: usize, lengths: &mut [u32]);
    /// Fills the block's next tile.
    fn next(&mut self, tile: &mut Tile) -> Walked<'_>;
}

impl Source for (Drawer<'_>, &mut dyn Walker) {
    fn open(&mut self, picks: &[Pick; LANES], lanes: usize, lengths: &mut [u32]) {
        self.0.open(picks, lanes, lengths);
        self.1.restart();
    }

    fn next(&mut self, tile: &mut Tile) -> Walked<'_> {
        self.0.draw(tile);
        self.1.walk(self.0.job.blocks.level, tile)
    }
}

/// Cuts a batch into blocks of rows, and those into tiles.
struct Blocks {
    level: Level,
    width: u32,
    /// The positions in a code.
    stride: u32,
    is_ragged: bool,
}

impl Blocks {
    fn new(level: Level, examples: &Examples, width: u32, stride: u32) -> Self {
        Self { level, width, stride, is_ragged: examples.lengths.min() < examples.lengths.max() }
    }

    fn fill<T: Element>(
        &self,
        source: &mut dyn Source,
        pick: &dyn Fn(usize, &mut [Pick]),
        rows: Rows<T>,
    ) -> Result<(), Error> {
        let Rows { tokens, labels, lengths, pitch, pad } = rows;
        let Some(last_row) = lengths.len().checked_sub(1) else { return Ok(()) };
        let needed = last_row.saturating_mul(pitch).saturating_add(self.width as usize);
        if pitch < self.width as usize || tokens.len() < needed || labels.len() < needed {
            return Err(Error::Capacity);
        }

        let mut tile = Tile::EMPTY;
        let (mut picks, mut first) = ([Pick::default(); LANES], 0);
        while let Some(left @ [_, ..]) = lengths.get_mut(first..) {
            tile.lanes = if left.len() < FEW_ROWS { 1 } else { LANES };
            let (count, start) = (left.len().min(tile.lanes), first * pitch);
            let (tokens, labels, lengths) =
                (&mut tokens[start..needed], &mut labels[start..needed], &mut left[..count]);
            pick(first, &mut picks[..count]);
            source.open(&picks, tile.lanes, lengths);
            self.fill_block(source, &mut tile, &mut Rows { tokens, labels, lengths, pitch, pad });
            first += count;
        }
        Ok(())
    }

    fn fill_block<T: Element>(&self, source: &mut dyn Source, tile: &mut Tile, block: &mut Rows<T>) {
        let least = if self.width <= emit::SHORT { self.width } else { 0 };
        let longest = block.lengths.iter().fold(least, |longest, &length| longest.max(length));
        let capacity = if tile.lanes == 1 { TILE } else { TILE / LANES };
        let mut places = ((longest + self.stride - 1) >> self.stride.trailing_zeros()) as usize;
        tile.position = 0;
        while places > 0 {
            tile.places = places.min(capacity);
            emit::emit(self.level, source.next(tile), tile, block, least);
            places -= tile.places;
            tile.position += tile.places as u32 * self.stride;
        }
        if self.is_ragged {
            emit::pad(self.level, block, self.width);
        }
    }
}
