//! Entry points that `run` links alone, to weigh them and to prove that they cannot panic.

#![no_std]

#[cfg(not(feature = "proof"))]
mod flash;
#[cfg(feature = "proof")]
mod proof;

/// An image that links has no panic, since this function does not exist.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn seqmill_has_a_panic_path() -> !;
    }
    seqmill_has_a_panic_path()
}
