use crate::Error;
use crate::automata::{Automaton, Cues, IGNORED, Law, Leap};

/// An automaton's table, borrowed from flash. It gives exactly the examples of the task that it was
/// exported from, and refuses the same tokens.
///
/// ```
/// use seqmill_core::automata::{Cues, Law, label};
/// use seqmill_core::firmware::{RowLength, Table, TableParts};
///
/// // Parity, much as `seqmill export` writes it.
/// let table = Table::new(TableParts {
///     format: 1,
///     n_tokens: 2,
///     n_labels: 2,
///     law: Law::Uniform(2),
///     cues: Cues::None,
///     row_length: RowLength { even: 0, odd: 0, min: 1 },
///     moves: &[0, 1, 1, 0],
///     labels: &[0, 1],
///     tokens: &[],
///     leaps: &[],
/// })?;
/// let mut labels = [0_u8; 4];
/// label(&table, &[1_u8, 0, 1, 1], &mut labels)?;
/// assert_eq!(labels, [1, 1, 0, 1]);
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Table<'a> {
    parts: TableParts<'a>,
    /// The distance between the rows of `parts.tokens`: 0 if all states share one.
    pitch: u32,
}

/// The contents of a [`Table`], as `seqmill export` writes them. The start state is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct TableParts<'a> {
    /// The version of this layout: [`Table::FORMAT`].
    pub format: u32,
    /// The largest token plus one, at most 65,536.
    pub n_tokens: u32,
    /// The largest label plus one.
    pub n_labels: u32,
    /// The distribution of the draws.
    pub law: Law<'a>,
    /// The positions whose draws are dictated.
    pub cues: Cues,
    /// How many tokens an example has.
    pub row_length: RowLength,
    /// The successor for each state and token, or [`Table::REFUSED`].
    pub moves: &'a [u16],
    /// The label of each state.
    pub labels: &'a [u32],
    /// The token for each state and draw; or one row for all states; or none, if each draw is its token.
    pub tokens: &'a [u16],
    /// For each state, what each four draws do; or none. They need a law of uniform bits.
    pub leaps: &'a [[Leap<u32>; 16]],
}

/// How the number of tokens in an example follows from its nominal length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct RowLength {
    /// What is added to an even length.
    pub even: i32,
    /// What is added to an odd length.
    pub odd: i32,
    /// The fewest tokens.
    pub min: u32,
}

impl RowLength {
    /// The number of tokens for this nominal length.
    #[inline]
    pub fn of(self, length: u32) -> u32 {
        length.wrapping_add_signed(if length.is_multiple_of(2) { self.even } else { self.odd }).max(self.min)
    }
}

impl<'a> Table<'a> {
    /// The layout that this release exports. Later releases will still read it.
    pub const FORMAT: u32 = 1;
    /// Stands for a move that is not allowed.
    pub const REFUSED: u16 = u16::MAX;

    /// Checks the format and the sizes, in constant time. Wrong entries give wrong labels, but never a panic.
    #[inline]
    pub const fn new(parts: TableParts<'a>) -> Result<Self, Error> {
        if parts.format != Self::FORMAT {
            return Err(Error::BadConfig("the table has an unknown format"));
        }
        let (states, drawn, cued) = (parts.labels.len(), parts.law.outcomes(), parts.cues.outcomes());
        let outcomes = if drawn > cued { drawn } else { cued };
        let tokens = parts.tokens.len();
        // Within these limits no product passes 32 bits.
        let fits = matches!(states, 1..=0xFFFF)
            && matches!((parts.n_tokens, drawn, outcomes), (1..=0x1_0000, 1.., ..=0x1_0000))
            && !matches!(parts.law, Law::Bits { count: 0 | 32.., .. })
            && parts.moves.len() == states * parts.n_tokens as usize
            && (tokens == 0 || tokens == outcomes as usize || tokens == states * outcomes as usize)
            && (parts.leaps.is_empty() || parts.leaps.len() == states);
        if !fits {
            return Err(Error::BadConfig("the sizes of the table's parts disagree"));
        }
        Ok(Self { parts, pitch: if tokens > outcomes as usize { outcomes } else { 0 } })
    }

    #[inline(always)]
    fn successor(&self, state: u32, token: u32) -> u16 {
        let entry = state.wrapping_mul(self.parts.n_tokens).wrapping_add(token);
        self.parts.moves.get(entry as usize).copied().unwrap_or(Self::REFUSED)
    }
}

impl Automaton for Table<'_> {
    type State = u32;

    fn n_tokens(&self) -> u32 {
        self.parts.n_tokens
    }

    fn n_labels(&self) -> u32 {
        self.parts.n_labels
    }

    fn start(&self) -> u32 {
        0
    }

    #[inline(always)]
    fn step(&self, state: u32, token: u32) -> u32 {
        self.successor(state, token).into()
    }

    #[inline(always)]
    fn label(&self, state: u32) -> u32 {
        self.parts.labels.get(state as usize).copied().unwrap_or(IGNORED)
    }

    #[inline]
    fn allows(&self, state: u32, token: u32) -> bool {
        token < self.parts.n_tokens && self.successor(state, token) != Self::REFUSED
    }

    #[inline]
    fn law(&self) -> Law<'_> {
        self.parts.law
    }

    #[inline]
    fn cues(&self) -> Cues {
        self.parts.cues
    }

    #[inline(always)]
    fn token(&self, state: u32, draw: u32) -> u32 {
        let entry = state.wrapping_mul(self.pitch).wrapping_add(draw);
        self.parts.tokens.get(entry as usize).map_or(draw, |&token| token.into())
    }

    #[inline]
    fn row_length(&self, length: u32) -> u32 {
        self.parts.row_length.of(length)
    }

    #[inline(always)]
    fn leap(&self, state: u32, draws: u32) -> Option<&Leap<u32>> {
        self.parts.leaps.as_flattened().get((state << 4 | draws) as usize)
    }
}
