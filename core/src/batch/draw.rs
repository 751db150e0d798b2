//! The first stage: from addresses to codes.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x16};

use super::cues::Prompters;
use super::lanes::{States, Streams};
use super::{Job, LANES, Lanes, Pick, Tile};
use crate::automata::Law;
use crate::automata::law::{Dealer, Words};
use crate::random::word::Word;
use crate::random::{NARROW, Purpose, Stream};

/// Draws the codes of one block of rows, a tile at a time.
pub(super) struct Drawer<'a> {
    pub job: &'a Job<'a>,
    single: Stream,
    lanes: States,
    prompters: Prompters,
}

impl<'a> Drawer<'a> {
    pub fn new(job: &'a Job) -> Self {
        Self {
            job,
            single: Stream::from_state([0; 4]),
            lanes: States::default(),
            prompters: Prompters::default(),
        }
    }

    /// Opens the streams of a block, and writes the length of each of its rows.
    pub fn open(&mut self, picks: &[Pick; LANES], lanes: usize, lengths: &mut [u32]) {
        let job = self.job;
        let mut drawn = [0; LANES];
        if lanes == 1 {
            drawn[0] = self.open_single(picks[0]);
        } else {
            dispatch!(job.blocks.level, simd => self.open_lanes(simd, picks, &mut drawn));
        }
        if job.blocks.is_ragged {
            lengths.iter_mut().zip(drawn).for_each(|(length, drawn)| *length = (job.row_length)(drawn));
        } else {
            lengths.fill(job.blocks.width);
        }
        self.prompters.open(job, lengths);
    }

    fn open_single(&mut self, pick: Pick) -> u32 {
        let examples = self.job.examples;
        self.single = examples.address(Purpose::Tokens, pick.index, pick.redraw).stream();
        if self.job.cues.are_random() {
            self.prompters.seeds.iter_mut().for_each(|seed| seed[0] = self.single.word());
        }
        examples.length(pick.index, pick.redraw)
    }

    #[inline(always)]
    fn open_lanes<S: Simd>(&mut self, simd: S, picks: &[Pick; LANES], lengths: &mut Lanes) {
        let (examples, range) = (self.job.examples, self.job.examples.lengths);
        if self.job.blocks.is_ragged {
            let mut streams = Streams::open(simd, examples, Purpose::Length, picks);
            *lengths = *(streams.below(range.max() - range.min() + 1) + range.min());
        }
        let mut streams = Streams::open(simd, examples, Purpose::Tokens, picks);
        if self.job.cues.are_random() {
            for seed in &mut self.prompters.seeds {
                *seed = *streams.word();
            }
        }
        self.lanes = streams.save();
    }

    /// Fills a tile. All tiles of a block but the last hold whole words.
    pub fn draw(&mut self, tile: &mut Tile) {
        let job = self.job;
        if tile.lanes == 1 {
            let mut stream = self.single.clone();
            deal(job, &mut stream, 0, tile.codes(), |slot, code| *slot = code);
            self.single = stream;
        } else {
            dispatch!(job.blocks.level, simd => {
                let mut streams = Streams::load(simd, &self.lanes);
                let slots = tile.codes().as_chunks_mut().0;
                deal(job, &mut streams, u32x16::splat(simd, 0), slots, |slot, code| *slot = *code);
                self.lanes = streams.save();
            });
        }
        self.prompters.prompt(job, tile);
    }
}

#[inline(always)]
fn deal<W: Word, Slot>(
    job: &Job,
    words: &mut impl Words<W>,
    zero: W,
    slots: &mut [Slot],
    store: impl Fn(&mut Slot, W),
) {
    let (outcomes, stride) = (job.law.outcomes(), job.blocks.stride);
    // Each law gets a loop of its own, with no choice left inside it.
    macro_rules! one_by_one {
        ($law:expr) => {{
            let mut dealer = Dealer::new($law, zero);
            for slot in slots {
                let mut code = zero;
                for _ in 0..stride {
                    code = code.times($law.outcomes()).plus(dealer.deal($law, words));
                }
                store(slot, code);
            }
        }};
    }
    match job.law {
        Law::Uniform(_) if stride == 32 => {
            for slot in slots {
                store(slot, words.word());
            }
        }
        Law::Uniform(_) => {
            // A word's digits in this larger base are its draws, `stride` at a time.
            let law = Law::Uniform(outcomes.pow(stride));
            let mut dealer = Dealer::new(law, zero);
            let slots = slots.iter_mut();
            #[expect(clippy::if_same_then_else, reason = "each loop is compiled on its own condition")]
            if law.outcomes() > 1 && law.outcomes() & (law.outcomes() - 1) == 0 {
                for slot in slots {
                    store(slot, dealer.deal(law, words));
                }
            } else if law.outcomes() <= NARROW {
                for slot in slots {
                    store(slot, dealer.deal(law, words));
                }
            } else {
                for slot in slots {
                    store(slot, dealer.deal(law, words));
                }
            }
        }
        Law::Bits { count: 1, chance } => one_by_one!(Law::Bits { count: 1, chance }),
        Law::Bits { count, chance } => one_by_one!(Law::Bits { count, chance }),
        Law::Weighted(thresholds) => one_by_one!(Law::Weighted(thresholds)),
    }
}
