//! The automaton tasks, in the core, the kernel and the command.

mod equivalence;
mod reference;
mod stream;
