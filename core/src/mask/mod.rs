//! Clips and masks for speech tokens.
