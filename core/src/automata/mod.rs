//! Automaton tasks: a machine reads random tokens, and each token is labelled with the state it leads to.
//!
//! A task is an [`Automaton`]. [`Examples`] gives any example of a task by its index, [`Steps`]
//! draws one from your own generator, and [`label`] and [`Labeller`] label tokens that you bring.
//!
//! ```
//! use seqmill_core::automata::{Examples, Lengths, PermutationLabel, Symmetric, label};
//!
//! let task = Symmetric::new(5, 3, PermutationLabel::State)?;
//! let examples = Examples::new(7, Lengths::fixed(20)?);
//!
//! let (mut tokens, mut labels) = ([0u8; 20], [0u8; 20]);
//! examples.steps(&task, 1_000_000).fill(&mut tokens, &mut labels)?;
//!
//! let mut again = [0u8; 20];
//! label(&task, &tokens, &mut again)?;
//! assert_eq!(labels, again);
//! # Ok::<(), seqmill_core::Error>(())
//! ```

mod abab;
mod add;
mod alternating;
pub(crate) mod cues;
mod cycle_navigation;
mod cyclic;
mod dfa;
mod dihedral;
mod dyck;
mod element;
mod even_pairs;
mod examples;
mod flipflop;
mod flipflop_lm;
mod fours;
mod gridworld;
mod group;
mod labelling;
pub(crate) mod law;
mod modular_arithmetic;
mod parity;
mod permutation;
mod permutation_group;
mod permutation_reset;
mod quaternion;
mod select;
mod split;
mod steps;
mod symmetric;
mod tomita;

pub use abab::{Abab, AbabLabel};
pub use add::{Add, AddLabel};
pub use alternating::Alternating;
pub use cues::Cues;
pub use cycle_navigation::CycleNavigation;
pub use cyclic::Cyclic;
pub use dfa::Dfa;
pub use dihedral::{Dihedral, DihedralLabel};
pub use dyck::{Dyck, DyckLabel, DyckState};
pub use element::Element;
pub(crate) use element::check_fit;
pub use even_pairs::EvenPairs;
pub use examples::{Examples, Lengths};
pub use flipflop::Flipflop;
pub use flipflop_lm::{FlipflopLm, FlipflopLmState};
pub use fours::Leap;
pub use gridworld::{Gridworld, GridworldLabel};
pub use group::{Factor, Group};
pub use labelling::{Labeller, label};
pub use law::Law;
pub use modular_arithmetic::{Expression, ModularArithmetic};
pub use parity::Parity;
pub use permutation::{Permutation, PermutationLabel};
pub use permutation_group::PermutationGroup;
pub use permutation_reset::PermutationReset;
pub use quaternion::Quaternion;
pub use split::Split;
pub use steps::{Step, Steps};
pub use symmetric::Symmetric;
pub use tomita::{AcceptorLabel, Tomita};

/// The label of a position that a loss should skip. Buffers hold it as [`Element::IGNORED`].
pub const IGNORED: u32 = u32::MAX;

/// The most tokens or labels that a task may have, so that every id fits an `i32`.
pub const MAX_IDS: u32 = 1 << 31;

/// A machine that reads tokens, and the law by which they are drawn.
///
/// Five methods make a task with uniform tokens. The batch kernel and its tables are derived from
/// them, so they must be pure functions.
///
/// ```
/// use seqmill_core::automata::{Automaton, label};
///
/// /// The number read so far, in binary, mod 3.
/// struct ModThree;
///
/// impl Automaton for ModThree {
///     type State = u32;
///     fn n_tokens(&self) -> u32 { 2 }
///     fn n_labels(&self) -> u32 { 3 }
///     fn start(&self) -> u32 { 0 }
///     fn step(&self, state: u32, token: u32) -> u32 { (2 * state + token) % 3 }
///     fn label(&self, state: u32) -> u32 { state }
/// }
///
/// let mut labels = [0u8; 4];
/// label(&ModThree, &[1u8, 0, 1, 1], &mut labels)?;
/// assert_eq!(labels, [1, 2, 2, 2]);
/// # Ok::<(), seqmill_core::Error>(())
/// ```
///
/// For other inputs, each position takes an independent *draw* from [`law`](Self::law), unless one
/// of the [`cues`](Self::cues) dictates it, and [`token`](Self::token) turns the draw into a token.
pub trait Automaton {
    /// What the machine remembers.
    type State: Copy + Eq + core::hash::Hash;

    /// The largest token plus one.
    fn n_tokens(&self) -> u32;

    /// The largest label plus one, not counting [`IGNORED`].
    fn n_labels(&self) -> u32;

    /// The state before the first token.
    fn start(&self) -> Self::State;

    /// The state after a token that [`allows`](Self::allows) accepts.
    fn step(&self, state: Self::State, token: u32) -> Self::State;

    /// The label of the token that led to `state`, or [`IGNORED`].
    fn label(&self, state: Self::State) -> u32;

    /// Whether `token` may come next. Override it for an alphabet with gaps, or for a grammar.
    #[inline]
    fn allows(&self, _state: Self::State, token: u32) -> bool {
        token < self.n_tokens()
    }

    /// The distribution of the draws.
    #[inline]
    fn law(&self) -> Law<'_> {
        Law::Uniform(self.n_tokens())
    }

    /// The positions whose draws are dictated.
    #[inline]
    fn cues(&self) -> Cues {
        Cues::None
    }

    /// The token that `draw` stands for in `state`.
    #[inline]
    fn token(&self, _state: Self::State, draw: u32) -> u32 {
        draw
    }

    /// How many tokens an example of nominal `length` has. It must not fall as `length` grows.
    #[inline]
    fn row_length(&self, length: u32) -> u32 {
        length
    }

    /// Whether a step and its label take only a few instructions. [`Steps::fill`] then spends flash
    /// on a loop that takes several at a time, if the draws are uniform on 2 or 4 outcomes.
    ///
    /// That loop is compiled on the condition given here, so a test of an option removes its branches.
    #[inline]
    fn is_light(&self) -> bool {
        false
    }

    /// The next four steps, if a table holds them and the draws are uniform bits. `draws` has the
    /// first in bit 3.
    #[inline]
    fn leap(&self, _state: Self::State, _draws: u32) -> Option<&Leap<Self::State>> {
        None
    }
}
