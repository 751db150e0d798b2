//! Asks for memory before it is needed. A shuffle spends most of its time on cache misses.

use std::ops::Range;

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
