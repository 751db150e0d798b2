//! What every image needs of its board: an entry point, a log and a way to stop.

#![no_std]

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;
// These supply the logger and its critical section.
#[cfg(target_arch = "arm")]
use cortex_m as _;
use defmt_semihosting as _;
#[cfg(target_arch = "riscv32")]
use riscv as _;

/// Stops QEMU, with a status that tells whether the image succeeded.
pub fn finish(result: Result<(), impl defmt::Format>) -> ! {
    if let Err(error) = &result {
        defmt::println!("failed: {}", error);
    }
    semihosting::process::exit(result.is_err().into())
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    finish(Err(("a panic", info.location().map(|place| (place.file(), place.line())))))
}
