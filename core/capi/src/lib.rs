//! The C interface. `include/seqmill.h` is generated from this crate.
//!
//! # Safety
//!
//! All functions share one contract, which the header states: each pointer is null or valid for
//! its length, what is written overlaps nothing else, and borrowed memory outlives its borrower.

#![no_std]
#![allow(non_camel_case_types, clippy::missing_safety_doc, clippy::too_many_arguments)]
#![allow(unsafe_op_in_unsafe_fn, reason = "the whole crate is the boundary, under one contract")]
#![warn(missing_docs)]

mod boundary;
mod labels;
mod maps;
mod mask;
mod sampling;
mod source;
mod steps;
mod table;
mod task;
mod tasks;

pub use steps::{SEQMILL_CHECKSUM_NEW, SEQMILL_IGNORED};

/// A release build that links has no panic, since this function does not exist.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn seqmill_has_a_panic_path() -> !;
    }
    seqmill_has_a_panic_path()
}
