//! For each task, a whole use of it: construct it and fill one example, with every input unknown.

use core::hint::black_box as any;

use seqmill_core::Error;
use seqmill_core::automata::*;
use seqmill_core::random::Chance;

macro_rules! probes {
    ($($name:ident: $task:expr;)*) => {$(
        #[unsafe(export_name = concat!("probe_", stringify!($name)))]
        fn $name(examples: &Examples, index: u64, tokens: &mut [u8], labels: &mut [u8]) -> Result<usize, Error> {
            examples.steps(&$task, index).fill(tokens, labels)
        }
    )*};
}

probes! {
    parity: Parity::new(any(Chance::HALF));
    gridworld: Gridworld::new(any(9), any(Chance::HALF), any(GridworldLabel::State))?;
    abab: Abab::new(any(Chance::HALF), any(Chance::HALF), any(AbabLabel::State));
    add: Add::new(any(2), any(Chance::HALF), any(AddLabel::State))?;
    flipflop: Flipflop::new(any(2))?;
    cyclic: Cyclic::new(any(5), any(2))?;
    dihedral: Dihedral::new(any(4), any(DihedralLabel::State))?;
    quaternion: Quaternion;
    symmetric: Symmetric::new(any(5), any(3), any(PermutationLabel::State))?;
    alternating: Alternating::new(any(5), any(PermutationLabel::State))?;
    permutation_reset: PermutationReset::new(any(5), any(&[Permutation::IDENTITY][..]), any(&[Chance::HALF][..]))?;
    even_pairs: EvenPairs;
    tomita: Tomita::new(any(4), any(AcceptorLabel::Accept))?;
}
