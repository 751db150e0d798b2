//! Base64, 32 characters at a time. The `base64` crate's vector code starts at 64 characters and leaves
//! each field's end to a loop, which is most of the work in a table of short fields.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i16x16, u8x16, u8x32};

use crate::{Error, Result};

const CHARACTERS: usize = 32;
const BYTES: usize = 24;

/// Whether `byte` is in the standard base64 alphabet, or is `=`.
pub const fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Appends the bytes that `text` encodes to `bytes`, which an error leaves as it was.
///
/// The alphabet is the standard one, padding is required and whitespace is refused. Unused bits
/// before the padding may have any value.
#[inline]
pub fn decode_base64(text: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
    let before = bytes.len();
    if text.len().is_multiple_of(4) && decode(text, bytes) {
        return Ok(());
    }
    bytes.truncate(before);
    Err(first_fault(text))
}

/// Decodes whole groups of four, and says whether they were valid.
fn decode(text: &[u8], bytes: &mut Vec<u8>) -> bool {
    dispatch!(Level::new(), simd => decode_with(simd, text, bytes))
}

#[inline(always)]
fn decode_with<S: Simd>(simd: S, text: &[u8], bytes: &mut Vec<u8>) -> bool {
    let padding = match text {
        [.., b'=', b'='] => 2,
        [.., b'='] => 1,
        _ => 0,
    };
    let end = bytes.len() + text.len() / 4 * 3;
    let mut short = [b'A'; CHARACTERS];
    let (last, in_last) = match text.last_chunk() {
        Some(last) => (last, CHARACTERS),
        None => {
            short[..text.len()].copy_from_slice(text);
            (&short, text.len())
        }
    };
    // The last block overlaps the one before, and has zeros for its padding.
    let mut faults = u8x32::splat(simd, 0);
    for block in text[..text.len().saturating_sub(1)].as_chunks::<CHARACTERS>().0 {
        append(u8x32::from_slice(simd, block), bytes, &mut faults);
    }
    bytes.truncate(end - in_last / 4 * 3);
    let is_text = u8x32::from_fn(simd, |lane| lane as u8).simd_lt((in_last - padding) as u8);
    append(is_text.select(u8x32::from_slice(simd, last), u8x32::splat(simd, b'A')), bytes, &mut faults);
    bytes.truncate(end - padding);
    faults.simd_eq(0).all_true()
}

/// Appends a block's bytes, and sets bits in `faults` for characters outside the alphabet.
#[inline(always)]
fn append<S: Simd>(block: u8x32<S>, bytes: &mut Vec<u8>, faults: &mut u8x32<S>) {
    // The rows of the ASCII chart fall into five kinds, by which of their columns are in the alphabet.
    const KIND_OF_ROW: [u8; 16] = [1, 1, 2, 4, 8, 16, 8, 16, 1, 1, 1, 1, 1, 1, 1, 1];
    const KINDS_WITHOUT_COLUMN: [u8; 16] = [11, 3, 3, 3, 3, 3, 3, 3, 3, 3, 7, 21, 23, 23, 23, 21];
    // A character's code less its value, by row. `/` shares its row with `+`, so it takes the one above.
    const EXCESS: [u8; 16] = [0, 240, 237, 252, 65, 65, 71, 71, 0, 0, 0, 0, 0, 0, 0, 0];

    let (simd, row) = (block.simd, block >> 4);
    *faults |= look_up(KIND_OF_ROW, row) & look_up(KINDS_WITHOUT_COLUMN, block & 15);
    let values = block - look_up(EXCESS, block.simd_eq(b'/').select(row - 1, row));

    // Two values make 12 bits, and two of those a group's 24, whose bytes then go in order.
    let pairs: i16x16<S> = values.bitcast();
    let (low, high) = (pairs & 63, pairs >> 8);
    let pairs = if cfg!(target_endian = "little") { low << 6 | high } else { high << 6 | low };
    let groups = pairs.pairwise_dot_product(i16x16::from_fn(simd, |lane| [1 << 12, 1][lane % 2]));
    let from_highest = u32::from_ne_bytes([0, 1, 2, 3]).to_be_bytes();
    let sources = u8x32::from_fn(simd, |lane| (lane / 3 % 8 * 4) as u8 + from_highest[1 + lane % 3]);
    let packed = groups.to_bytes().swizzle_dyn(sources);
    bytes.extend_from_slice(&packed.as_array()[..BYTES]);
}

#[inline(always)]
fn look_up<S: Simd>(table: [u8; 16], indices: u8x32<S>) -> u8x32<S> {
    u8x32::block_splat(u8x16::from_slice(indices.simd, &table)).swizzle_dyn_within_blocks(indices)
}

#[cold]
fn first_fault(text: &[u8]) -> Error {
    if let Some(offset) = text.iter().position(|&byte| !is_base64(byte)) {
        return Error::Invalid(format!("'{}' at offset {offset} is not base64", text[offset].escape_ascii()));
    }
    Error::Invalid(match text.iter().position(|&byte| byte == b'=') {
        Some(offset) if text.len().is_multiple_of(4) => {
            format!("base64 padding at offset {offset} is out of place")
        }
        _ => format!("base64 has {} characters, which is not a multiple of 4", text.len()),
    })
}
