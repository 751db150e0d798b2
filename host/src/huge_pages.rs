//! Huge pages, which spare a large buffer most of its page faults and of its misses in the TLB.

/// Asks for them under a block that is large enough to gain. None of its bytes change.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[inline]
pub fn advise(start: *mut u8, bytes: usize) {
    const PAGE: usize = 4 << 10;
    if bytes >= 4 << 20 {
        // From the start of its page, so that the block stays one mapping, which can grow without a copy.
        let before = start.addr() % PAGE;
        // SAFETY: this advice changes no memory, whatever the range.
        unsafe {
            nix::libc::madvise(start.wrapping_sub(before).cast(), before + bytes, nix::libc::MADV_HUGEPAGE)
        };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn advise(_: *mut u8, _: usize) {}
