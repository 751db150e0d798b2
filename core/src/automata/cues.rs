use rand_core::Rng;

use crate::random::{Chance, Stream, below};

/// Positions whose draws are dictated, for inputs that are not independent.
///
/// A cue replaces the draw at its position; the draws at other positions stay as they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Cues {
    /// Every draw is left to the law.
    None,
    /// One position near the end.
    FromEnd {
        /// Its distance from the end: 1 is the last position.
        distance: u32,
        /// Its draw, one of the law's outcomes.
        draw: u32,
    },
    /// With this probability, the draws of the whole example are 0, 1, 0, 1, ...
    Alternating(Chance),
    /// The first position, and then one after each gap, takes one of `count` draws from `first` on.
    ///
    /// A gap is uniform on 1 and the powers of two below the configured length.
    Resets {
        /// The lowest such draw.
        first: u32,
        /// How many there are.
        count: u32,
    },
}

impl Cues {
    /// The largest dictated draw plus one.
    pub const fn outcomes(&self) -> u32 {
        match *self {
            Self::None => 0,
            Self::FromEnd { draw, .. } => draw.saturating_add(1),
            Self::Alternating(_) => 2,
            Self::Resets { first, count } => first.saturating_add(count),
        }
    }

    /// Whether the first four words of an example seed a second stream, from which its cues are drawn.
    /// That keeps the examples of a batch in step, however many cues each has.
    #[inline(always)]
    pub(crate) const fn are_random(&self) -> bool {
        matches!(self, Self::Alternating(_) | Self::Resets { .. })
    }
}

/// How many gaps there are between resets: 1, and the other powers of two below the length.
#[inline(always)]
pub(crate) fn gap_count(configured_length: u32) -> u32 {
    (configured_length.saturating_sub(1) | 1).ilog2() + 1
}

/// Walks through the cues of one example.
#[derive(Clone, Debug)]
pub(super) struct Prompter {
    /// Where the next cue stands: past the end when there is none.
    pub position: u32,
    gaps: u32,
    /// Only random cues have one.
    stream: Option<Stream>,
}

impl Prompter {
    /// Takes four words from `rng` if the cues are random.
    #[inline(always)]
    pub fn new(cues: Cues, rng: &mut impl Rng, row_length: u32, configured_length: u32) -> Self {
        let mut stream = cues.are_random().then(|| {
            let mut seed = [0; 4];
            seed.iter_mut().for_each(|word| *word = rng.next_u32());
            Stream::from_state(seed)
        });
        let position = match cues {
            Cues::FromEnd { distance, .. } => row_length.wrapping_sub(distance),
            Cues::Alternating(chance) if stream.as_mut().is_some_and(|stream| chance.draw(stream)) => 0,
            Cues::Resets { .. } => 0,
            _ => u32::MAX,
        };
        let gaps = if let Cues::Resets { .. } = cues { gap_count(configured_length) } else { 0 };
        Self { position, gaps, stream }
    }

    /// Returns the draw at `position`, and moves on to the next cue.
    #[inline(always)]
    pub fn advance(&mut self, cues: Cues) -> u32 {
        let (draw, gap) = match cues {
            Cues::None => (0, u32::MAX),
            Cues::FromEnd { draw, .. } => (draw, u32::MAX),
            Cues::Alternating(_) => (self.position % 2, 1),
            Cues::Resets { first, count } => {
                let Some(stream) = &mut self.stream else { return first };
                (first.wrapping_add(below(stream, count)), 1 << below(stream, self.gaps))
            }
        };
        self.position = self.position.saturating_add(gap);
        draw
    }
}
