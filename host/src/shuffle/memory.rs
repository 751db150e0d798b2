//! A shuffle spends most of its time on page faults and cache misses. These are the remedies.

use std::io;
use std::ops::Range;

use crate::{Error, Result};

/// The error for a window that needs `bytes` more than the system gives.
pub fn exhausted(bytes: usize) -> Error {
    let cause = format!("out of memory: the system refused {bytes} bytes for the shuffle's window");
    io::Error::new(io::ErrorKind::OutOfMemory, cause).into()
}

/// Makes room for `count` items in all.
pub fn reserve<T>(items: &mut Vec<T>, count: usize) -> Result<()> {
    if count > items.capacity() {
        items
            .try_reserve_exact(count - items.len())
            .map_err(|_| exhausted(count.saturating_mul(size_of::<T>())))?;
        prefer_huge_pages(items.spare_capacity_mut());
    }
    Ok(())
}

/// Small pages cost more in faults and address lookups than the whole shuffle.
pub fn prefer_huge_pages<T>(items: &mut [T]) {
    crate::huge_pages::advise(items.as_mut_ptr().cast(), size_of_val(items));
}

/// Asks for memory before it is needed.
#[derive(Clone, Copy)]
pub struct Cache {
    #[cfg(target_arch = "x86_64")]
    sse2: Option<fearless_simd::Sse2>,
}

impl Cache {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            sse2: fearless_simd::Level::baseline().as_sse2(),
        }
    }

    /// Starts to load a short run of bytes. The processor sees the rest of a long one coming.
    #[inline(always)]
    pub fn prefetch_run(self, bytes: &[u8], Range { start, end }: Range<usize>) {
        for offset in [start, start.midpoint(end), end.wrapping_sub(1)] {
            self.prefetch(bytes, offset);
        }
    }

    /// Starts to load `items[index]`. The index may be out of range.
    #[inline(always)]
    pub fn prefetch<T>(self, items: &[T], index: usize) {
        let address = items.as_ptr().wrapping_add(index);
        #[cfg(target_arch = "x86_64")]
        if let Some(sse2) = self.sse2 {
            prefetch(sse2, address.cast());
        }
        // Stable Rust has no safe prefetch for other processors.
        #[cfg(not(target_arch = "x86_64"))]
        let _ = address;
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch(sse2: Sse2, address: *const i8) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address);
    }
);
