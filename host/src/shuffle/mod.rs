//! Shuffling files larger than memory.
