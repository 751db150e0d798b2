use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

/// The bytes that one step of a search covers: one for each bit of a mask.
const BLOCK: usize = 64;

/// A set of bytes, each of which is a delimiter on its own. There is no quoting.
#[derive(Clone, Copy, Debug)]
pub struct Delimiters {
    set: Set,
    level: Level,
}

#[derive(Clone, Copy, Debug)]
enum Set {
    /// Comparing is faster than looking up. A set of one repeats it.
    Pair(u8, u8),
    /// Byte `b` is bit `b / 16 % 8` of `rows[b / 128][b % 16]`, which vectors can look up.
    Any { rows: [[u8; 16]; 2] },
}

impl Delimiters {
    /// The set of these bytes, which may have any of the 256 values.
    pub fn new(bytes: &[u8]) -> Self {
        let set = match *bytes {
            [only] => Set::Pair(only, only),
            [first, second] => Set::Pair(first, second),
            _ => {
                let mut rows = [[0; 16]; 2];
                for &byte in bytes {
                    rows[usize::from(byte / 128)][usize::from(byte % 16)] |= 1 << (byte / 16 % 8);
                }
                Set::Any { rows }
            }
        };
        Self { set, level: Level::new() }
    }

    /// Appends the fields of `text` to `fields`: one more than it has delimiters, empty ones too.
    pub fn split<'a>(&self, text: &'a [u8], fields: &mut Vec<&'a [u8]>) {
        let mut start = 0;
        self.search(
            text,
            #[inline(always)]
            |offset, mut found| {
                while found != 0 {
                    let end = offset + found.trailing_zeros() as usize;
                    fields.push(&text[start..end]);
                    start = end + 1;
                    found &= found - 1;
                }
                ControlFlow::Continue(())
            },
        );
        fields.push(&text[start..]);
    }

    /// The bytes before the first delimiter, and the offset just past it.
    ///
    /// Without a delimiter, these are all of `text` and its length.
    pub fn read_until<'a>(&self, text: &'a [u8]) -> (&'a [u8], usize) {
        let mut end = text.len();
        self.search(
            text,
            #[inline(always)]
            |offset, found| {
                if found == 0 {
                    return ControlFlow::Continue(());
                }
                end = offset + found.trailing_zeros() as usize;
                ControlFlow::Break(())
            },
        );
        (&text[..end], text.len().min(end + 1))
    }

    /// Appends the offset just past each delimiter to `ends`.
    pub(crate) fn find_ends(&self, text: &[u8], ends: &mut Vec<usize>) {
        let (mut pending, mut count) = ([0; 2 * BLOCK], 0);
        self.search(
            text,
            #[inline(always)]
            |offset, mut found| {
                // Writing two offsets whether or not they exist saves a mispredicted branch a line.
                let total = count + found.count_ones() as usize;
                loop {
                    for end in &mut pending[count..count + 2] {
                        *end = offset + found.trailing_zeros() as usize + 1;
                        found &= found.wrapping_sub(1);
                    }
                    count += 2;
                    if found == 0 {
                        break;
                    }
                }
                count = total;
                if count >= BLOCK {
                    ends.extend_from_slice(&pending[..count]);
                    count = 0;
                }
                ControlFlow::Continue(())
            },
        );
        ends.extend_from_slice(&pending[..count]);
    }

    /// Gives `visit` the offset of each block, and a bit for each delimiter in it.
    #[inline(always)]
    fn search(&self, text: &[u8], visit: impl FnMut(usize, u64) -> ControlFlow<()>) {
        dispatch!(self.level, simd => self.set.search(simd, text, visit));
    }
}

impl Set {
    #[inline(always)]
    fn search<S: Simd>(self, simd: S, text: &[u8], mut visit: impl FnMut(usize, u64) -> ControlFlow<()>) {
        let (blocks, rest) = text.as_chunks();
        for (number, block) in blocks.iter().enumerate() {
            if visit(number * BLOCK, self.matches(simd, block)).is_break() {
                return;
            }
        }
        if rest.is_empty() {
            return;
        }
        let found = match text.last_chunk() {
            Some(overlapping) => self.matches(simd, overlapping) >> (BLOCK - rest.len()),
            None => {
                let mut padded = [0; BLOCK];
                padded[..rest.len()].copy_from_slice(rest);
                self.matches(simd, &padded) & ((1 << rest.len()) - 1)
            }
        };
        _ = visit(blocks.len() * BLOCK, found);
    }

    #[inline(always)]
    fn matches<S: Simd>(self, simd: S, block: &[u8; BLOCK]) -> u64 {
        const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
        let bytes = u8x64::from_slice(simd, block);
        match self {
            Self::Pair(first, second) => (bytes.simd_eq(first) | bytes.simd_eq(second)).to_bitmask(),
            Self::Any { rows: [low, high] } => {
                let column = bytes & 15;
                let row = bytes.simd_lt(128).select(look_up(low, column), look_up(high, column));
                let bit = look_up(BITS, bytes >> 4);
                (row & bit).simd_eq(bit).to_bitmask()
            }
        }
    }
}

#[inline(always)]
fn look_up<S: Simd>(table: [u8; 16], indices: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::from_slice(indices.simd, &table)).swizzle_dyn_within_blocks(indices)
}
