//! Integer lists as text, at close to the speed of a copy.

/// The table starts here, to take in the ignored label, -100.
const LOWEST: i64 = -128;
const ENTRIES: usize = 10_128;
const BLOCK: usize = 128;
/// Fewer values than this do not repay the search for their range.
const SHORT: usize = 12;

/// For each small value: a free byte for the separator, then the text, and in the top byte their length.
static TEXTS: [u64; ENTRIES] = {
    let mut texts = [0; ENTRIES];
    let mut entry = 0;
    while entry < ENTRIES {
        let value = entry as i64 + LOWEST;
        let (mut rest, mut text, mut length) = (value.unsigned_abs(), 0, 1);
        while rest > 0 || length == 1 {
            (rest, text, length) = (rest / 10, (text << 8) | (b'0' as u64 + rest % 10), length + 1);
        }
        if value < 0 {
            (text, length) = ((text << 8) | b'-' as u64, length + 1);
        }
        texts[entry] = (text << 8) | (length << 56);
        entry += 1;
    }
    texts
};

/// Appends `values` in decimal, with `separator` between them and none at either end.
pub fn print_integers<T: Copy + Ord + Into<i64>>(values: &[T], separator: u8, out: &mut Vec<u8>) {
    let Some((&first, rest)) = values.split_first() else { return };
    print_one(first.into(), out);
    if rest.len() < SHORT {
        return rest.iter().for_each(|&value| print_after(separator, value.into(), out));
    }
    for block in rest.chunks(BLOCK) {
        let (least, most) = block.iter().fold((block[0], block[0]), |(a, b), &v| (a.min(v), b.max(v)));
        let (least, most): (i64, i64) = (least.into(), most.into());
        let start = out.len();
        if least >= 0 && most <= 9 {
            out.resize(start + 2 * block.len(), 0);
            for (pair, &value) in out[start..].as_chunks_mut().0.iter_mut().zip(block) {
                *pair = (u16::from_le_bytes([separator, b'0']) | (value.into() as u16) << 8).to_le_bytes();
            }
        } else if least >= LOWEST && most < LOWEST + ENTRIES as i64 {
            out.resize(start + 8 * block.len(), 0);
            let (room, mut end) = (&mut out[start..], 0);
            for &value in block {
                let text = TEXTS[(value.into() - LOWEST) as usize];
                room[end..end + 8].copy_from_slice(&(text | u64::from(separator)).to_le_bytes());
                end += (text >> 56) as usize;
            }
            out.truncate(start + end);
        } else {
            block.iter().for_each(|&value| print_after(separator, value.into(), out));
        }
    }
}

#[inline]
fn print_after(separator: u8, value: i64, out: &mut Vec<u8>) {
    out.push(separator);
    print_one(value, out);
}

#[inline]
fn print_one(value: i64, out: &mut Vec<u8>) {
    match TEXTS.get(usize::try_from(value.wrapping_sub(LOWEST)).unwrap_or(ENTRIES)) {
        Some(text) => {
            let end = out.len() + (text >> 56) as usize - 1;
            out.extend_from_slice(&(text >> 8).to_le_bytes());
            out.truncate(end);
        }
        None => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}
