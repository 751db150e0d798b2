//! The two ends of a command that run no destructors: a lack of memory, and a signal.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::huge_pages;
use crate::output::discard_drafts;

/// Python loads the allocator with the library, whose callers must not be ended.
static IS_COMMAND: AtomicBool = AtomicBool::new(false);

/// The system's allocator, except that [`run`](super::run) fails with a message where Rust would abort.
/// Like NumPy's, it asks for huge pages under large blocks.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: seqmill::cli::Allocator = seqmill::cli::Allocator;
/// # fn main() {}
/// ```
pub struct Allocator;

// SAFETY: each call goes to `System` unchanged, and nothing unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn checked(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() && IS_COMMAND.load(Relaxed) {
        out_of_memory(size);
    } else if !block.is_null() {
        huge_pages::advise(block, size);
    }
    block
}

#[cold]
fn out_of_memory(size: usize) -> ! {
    // The lock is never given back, so only one thread tells.
    let mut messages = io::stderr().lock();
    writeln!(messages, "error: out of memory: the system refused another {size} bytes").ok();
    discard_drafts();
    std::process::exit(1)
}

/// Makes both ends orderly, for the rest of the process.
pub fn prepare() {
    IS_COMMAND.store(true, Relaxed);
    #[cfg(unix)]
    catch_signals();
}

#[cfg(unix)]
fn catch_signals() {
    use nix::libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGTERM, SIGXFSZ, c_int, raise, sighandler_t, signal};

    extern "C" fn end(number: c_int) {
        discard_drafts();
        // SAFETY: a handler may call both. Dying of the signal lets a shell stop its script too.
        unsafe {
            signal(number, SIG_DFL);
            raise(number);
        }
    }

    // SAFETY: the handler neither waits for a lock nor allocates.
    unsafe {
        for number in [SIGHUP, SIGINT, SIGTERM] {
            // What is ignored, as under `nohup`, stays so.
            if signal(number, SIG_IGN) != SIG_IGN {
                signal(number, end as *const () as sighandler_t);
            }
        }
        // A write past `ulimit -f` then fails as any other, and dumps no core.
        signal(SIGXFSZ, SIG_IGN);
    }
}
