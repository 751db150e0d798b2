//! The bytes of Parquet pages for lists of ids.
//!
//! A general writer spends its time finding the dictionary and the levels. Here both are known: the
//! dictionary is `0..n`, and each row is one run of levels. What is left is to pack bits.

use crate::tasks::{Dtype, Id};

/// The definition level of an item that is present, in a list that is present and not empty.
const PRESENT: u8 = 3;

/// Appends the repetition and definition levels of rows with these lengths.
pub(super) fn levels(lengths: &[u32], page: &mut Vec<u8>) {
    with_size(page, |page| {
        for &length in lengths {
            run(1, 0, page);
            run(u64::from(length) - 1, 1, page);
        }
    });
    with_size(page, |page| run(lengths.iter().map(|&length| u64::from(length)).sum(), PRESENT, page));
}

/// Appends values as they are, in the width of Parquet's type for `dtype`.
pub(super) fn plain(values: impl Iterator<Item = i64>, dtype: Dtype, page: &mut Vec<u8>) {
    let ignored = crate::with_dtype!(dtype, T => ignored::<T>());
    let values = values.map(|value| if value < 0 { ignored } else { value });
    match dtype {
        Dtype::Int64 => page.extend(values.flat_map(i64::to_le_bytes)),
        _ => page.extend(values.flat_map(|value| (value as i32).to_le_bytes())),
    }
}

fn ignored<T: Id>() -> i64 {
    T::IGNORED.into()
}

/// Appends places in a dictionary whose last place is `last`. Larger values stand for that place.
pub(super) fn packed(places: &[u16], last: u16, page: &mut Vec<u8>) {
    // Most pages have no ignored label, and its place would cost a page of parity labels a second bit.
    let last = places.iter().fold(0, |most, &place| place.max(most)).min(last);
    let bits = (last | 1).ilog2() as usize + 1;
    page.push(bits as u8);
    let groups = places.len().div_ceil(8);
    varint((groups as u64) << 1 | 1, page);

    let start = page.len();
    page.resize(start + groups * bits + size_of::<u128>(), 0);
    let (whole, rest) = places.as_chunks::<8>();
    let rest = [std::array::from_fn(|place| rest.get(place).copied().unwrap_or(0))];
    let room = &mut page[start..];
    // Eight values take `bits` bytes. Each group is stored whole, over the excess of the one before.
    let mut store = |group: usize, places: &[u16; 8]| {
        let places = places.map(|place| place.min(last));
        let [low, high] =
            bytemuck::cast::<_, [u64; 2]>(places.map(u16::to_le)).map(|four| join(u64::from_le(four), bits));
        let joined = u128::from(low) | u128::from(high) << (4 * bits);
        room[group * bits..][..size_of::<u128>()].copy_from_slice(&joined.to_le_bytes());
    };
    whole.iter().enumerate().for_each(|(group, places)| store(group, places));
    store(whole.len(), &rest[0]);
    page.truncate(start + groups * bits);
}

/// Closes the gaps between four fields of 16 bits that use `bits` each.
#[inline(always)]
fn join(four: u64, bits: usize) -> u64 {
    const EVEN: u64 = 0x0000_FFFF_0000_FFFF;
    let pairs = four & EVEN | (four >> 16 & EVEN) << bits;
    pairs & 0xFFFF_FFFF | (pairs >> 32) << (2 * bits)
}

fn run(count: u64, level: u8, page: &mut Vec<u8>) {
    if count > 0 {
        varint(count << 1, page);
        page.push(level);
    }
}

fn varint(mut value: u64, page: &mut Vec<u8>) {
    while value >= 0x80 {
        page.push(value as u8 | 0x80);
        value >>= 7;
    }
    page.push(value as u8);
}

fn with_size(page: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let start = page.len();
    page.extend([0; 4]);
    write(page);
    let size = (page.len() - start - 4) as u32;
    page[start..start + 4].copy_from_slice(&size.to_le_bytes());
}
