//! The reading side, one record and one byte at a time: text utilities, both orders and `decode`.

use seqmill_core::random::{Address, Purpose, below};

pub const ALPHABET: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

pub fn split(text: &[u8], delimiters: &[u8]) -> Vec<Vec<u8>> {
    let mut fields = vec![Vec::new()];
    for byte in text {
        if delimiters.contains(byte) {
            fields.push(Vec::new())
        } else {
            fields.last_mut().unwrap().push(*byte)
        }
    }
    fields
}

pub fn read_until(text: &[u8], delimiters: &[u8]) -> (Vec<u8>, usize) {
    let fields = split(text, delimiters);
    (fields[0].clone(), fields[0].len() + usize::from(fields.len() > 1))
}

pub fn decode_base64(text: &[u8]) -> Option<Vec<u8>> {
    let padding = text.iter().rev().take_while(|&&byte| byte == b'=').count();
    if !text.len().is_multiple_of(4) || padding > 2 {
        return None;
    }
    let mut bits = Vec::new();
    for byte in &text[..text.len() - padding] {
        let value = ALPHABET.iter().position(|known| known == byte)? as u8;
        bits.extend((0..6).rev().map(|bit| value >> bit & 1));
    }
    Some(bits.chunks_exact(8).map(|bits| bits.iter().fold(0, |byte, bit| byte << 1 | bit)).collect())
}

pub fn encode_base64(bytes: &[u8]) -> String {
    let mut text = String::new();
    for group in bytes.chunks(3) {
        let number = (0..3).fold(0, |number, i| number << 8 | usize::from(*group.get(i).unwrap_or(&0)));
        let digit = |i| if i <= group.len() { ALPHABET[number >> (18 - 6 * i) & 63] as char } else { '=' };
        text.extend((0..4).map(digit));
    }
    text
}

/// The indices that survive each batch, or none where the cleaner fails.
pub fn clean(batches: &[Vec<Vec<bool>>], limit: u64) -> Vec<Option<Vec<usize>>> {
    let mut dropped = 0;
    let clean = |streams: &Vec<Vec<bool>>| {
        let all = 0..streams.first().map_or(0, Vec::len);
        let kept: Vec<_> = all.clone().filter(|&index| streams.iter().all(|stream| stream[index])).collect();
        dropped += (all.len() - kept.len()) as u64;
        (all.is_empty() || dropped <= limit).then_some(kept)
    };
    batches.iter().map(clean).collect()
}

/// MT19937-64.
struct Twister(Vec<u64>);

impl Twister {
    fn new(seed: u64) -> Self {
        let mut words = vec![seed];
        for i in 1..312 {
            let last = words[i - 1];
            words.push((last ^ last >> 62).wrapping_mul(6_364_136_223_846_793_005).wrapping_add(i as u64));
        }
        Self(words)
    }

    fn draw(&mut self, low: usize, high: usize) -> usize {
        let old = &self.0[self.0.len() - 312..];
        let joined = old[0] & !0x7FFF_FFFF | old[1] & 0x7FFF_FFFF;
        let mut word = old[156] ^ joined >> 1 ^ ((joined & 1) * 0xB502_6F5A_A966_19E9);
        self.0.push(word);
        word ^= word >> 29 & 0x5555_5555_5555_5555;
        word ^= word << 17 & 0x71D6_7FFF_EDA6_0000;
        word ^= word << 37 & 0xFFF7_EEE0_0000_0000;
        word ^= word >> 43;
        low + (word % (high - low) as u64) as usize
    }
}

/// CNTK's shuffled chunks. Both lists of starts end with the total.
pub struct Layout {
    pub order: Vec<usize>,
    pub windows: Vec<(usize, usize)>,
    pub sample_starts: Vec<u64>,
    pub sequence_starts: Vec<usize>,
}

/// Each chunk is its samples and its sequences.
pub fn cntk_layout(chunks: &[(u64, usize)], range: u64, in_samples: bool, seed: u64) -> Layout {
    let n = chunks.len();
    let (mut order, mut twister): (Vec<_>, _) = ((0..n).collect(), Twister::new(seed));
    for i in 0..n {
        order.swap(i, twister.draw(0, n));
    }
    let s: Vec<u64> = (0..=n).map(|i| order[..i].iter().map(|&chunk| chunks[chunk].0).sum()).collect();
    let q = (0..=n).map(|i| order[..i].iter().map(|&chunk| chunks[chunk].1).sum()).collect();
    let half = range / 2;
    let window = |i: usize| {
        if in_samples {
            let begin = (0..=i).find(|&b| s[i] - s[b] <= half).unwrap();
            return (begin, (i + 1..n).find(|&e| s[e + 1] - s[i] >= half).unwrap_or(n));
        }
        let width = range.max(1).min(n as u64) as usize;
        let begin = (i as i128 - i128::from(half)).clamp(0, (n - width) as i128) as usize;
        (begin, begin + width)
    };
    Layout { windows: (0..n).map(window).collect(), order, sample_starts: s, sequence_starts: q }
}

/// A sweep, as the number in file order and the home of each sequence.
pub fn cntk_sweep(chunks: &[(u64, usize)], range: u64, in_samples: bool, seed: u64) -> Vec<(usize, usize)> {
    let Layout { order, windows, sequence_starts: q, .. } = cntk_layout(chunks, range, in_samples, seed);
    let mut sequences = Vec::new();
    for (home, &chunk) in order.iter().enumerate() {
        let first: usize = chunks[..chunk].iter().map(|chunk| chunk.1).sum();
        sequences.extend((first..first + chunks[chunk].1).map(|number| (number, home)));
    }
    let window_at: Vec<_> = sequences.iter().map(|&(_, slot)| windows[slot]).collect();
    let fits = |home, position: usize| window_at[position].0 <= home && home < window_at[position].1;
    let mut twister = Twister::new(seed);
    for (t, &(begin, end)) in window_at.iter().enumerate() {
        loop {
            let j = twister.draw(q[begin], q[end]);
            if fits(sequences[j].1, t) && fits(sequences[t].1, j) {
                sequences.swap(t, j);
                break;
            }
        }
    }
    sequences
}

/// The records of a file without a header, or none if a quote stays open.
pub fn records(file: &[u8], csv: bool) -> Option<Vec<Vec<u8>>> {
    #[derive(PartialEq, Clone, Copy)]
    enum State {
        FieldStart,
        Bare,
        Quoted,
        JustClosed,
    }
    let (mut records, mut record, mut state) = (Vec::new(), Vec::new(), State::FieldStart);
    for &byte in file.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(file) {
        record.push(byte);
        state = match (state, byte) {
            (State::Quoted, b'"') => State::JustClosed,
            (State::Quoted, _) => State::Quoted,
            (State::FieldStart | State::JustClosed, b'"') if csv => State::Quoted,
            (_, b',' | b';' | b'\t' | b'|' | b'\n') => State::FieldStart,
            _ => State::Bare,
        };
        if byte == b'\n' && state != State::Quoted {
            records.push(std::mem::take(&mut record));
        }
    }
    if !record.is_empty() {
        records.push([&record[..], b"\n"].concat());
    }
    (state != State::Quoted).then_some(records)
}

/// The chunks of files, each as the costs of its records.
pub fn cut(files: &[Vec<Vec<u8>>], limit: u64, overhead: u64) -> Vec<Vec<u64>> {
    let mut chunks: Vec<Vec<u64>> = Vec::new();
    for file in files {
        for (number, record) in file.iter().enumerate() {
            let cost = record.len() as u64 + overhead;
            if number == 0 || chunks.last().unwrap().iter().sum::<u64>() + cost > limit {
                chunks.push(Vec::new());
            }
            chunks.last_mut().unwrap().push(cost);
        }
    }
    chunks
}

fn permutation(count: usize, purpose: Purpose, seed: u64, epoch: u32, index: usize) -> Vec<usize> {
    let mut stream = Address { purpose, seed, index: index as u64, length: 0, epoch, redraw: 0 }.stream();
    let mut items: Vec<usize> = (0..count).collect();
    for i in 1..count {
        items.swap(i, below(&mut stream, i as u32 + 1) as usize);
    }
    items
}

/// The fair order, as the number in file order of the record at each position.
pub fn fair(files: &[Vec<Vec<u8>>], window: u64, seed: u64, epoch: u32) -> Vec<usize> {
    let chunks = cut(files, (window / 2048).min(1 << 20), 16);
    let chunk_of: Vec<usize> = (0..chunks.len()).flat_map(|chunk| vec![chunk; chunks[chunk].len()]).collect();
    let (count, cost) = (chunk_of.len(), chunks.iter().flatten().sum::<u64>());
    let mut output = vec![usize::MAX; count];
    if cost <= window {
        for (record, turn) in permutation(count, Purpose::RecordOrder, seed, epoch, 0).into_iter().enumerate()
        {
            output[turn] = record;
        }
        return output;
    }

    let order = permutation(chunks.len(), Purpose::ChunkOrder, seed, epoch, 0);
    let mut list: Vec<usize> = (0..count).collect();
    let mut slot_of = vec![0; order.len()];
    order.iter().enumerate().for_each(|(slot, &chunk)| slot_of[chunk] = slot);
    list.sort_by_key(|&record| slot_of[chunk_of[record]]);
    let mut dealt = vec![0; count];
    for (position, record) in (0..192).flat_map(|lane| (lane..count).step_by(192)).zip(list) {
        dealt[position] = record;
    }

    let n = ((4 * cost).div_ceil(3 * window) as usize).min(count);
    let mut windows: Vec<_> = (0..n).map(|w| (w * count / n, (w + 1) * count / n)).collect();
    while let Some((begin, end)) = windows.pop() {
        let mut touched: Vec<_> = (begin..end).map(|p| (p % 192, chunk_of[dealt[p]])).collect();
        touched.sort();
        touched.dedup();
        if end - begin > 1 && touched.iter().flat_map(|&(_, chunk)| &chunks[chunk]).sum::<u64>() > window {
            windows.extend([(begin, (begin + end) / 2), ((begin + end) / 2, end)]);
            continue;
        }
        for first in begin..end.min(begin + 192) {
            let positions: Vec<_> = (first..end).step_by(192).collect();
            let turns = permutation(positions.len(), Purpose::RecordOrder, seed, epoch, first);
            for (&position, turn) in positions.iter().zip(turns) {
                output[positions[turn]] = dealt[position];
            }
        }
    }
    output
}

/// The key, label and payload of a line of CNTK's image map.
pub type MapRecord = (String, u64, Vec<u8>);

/// Each line that is not blank, with its number, and its record if it is valid.
pub fn decode_map(file: &[u8], classes: u64) -> Vec<(usize, Option<MapRecord>)> {
    let decode = |line: &[u8]| {
        let fields = split(line.strip_suffix(b"\r").unwrap_or(line), b"\t");
        let [key, label, payload, rest @ ..] = &fields[..] else { return None };
        let digits = |label: &&str| label.bytes().all(|byte| byte.is_ascii_digit());
        let label: u64 = str::from_utf8(label.trim_ascii()).ok().filter(digits)?.parse().ok()?;
        let record = (String::from_utf8(key.clone()).ok()?, label, decode_base64(payload.trim_ascii_end())?);
        (label < classes && rest.concat().trim_ascii().is_empty()).then_some(record)
    };
    let lines = (1..).zip(split(file, b"\n")).filter(|(_, line)| !line.trim_ascii().is_empty());
    lines.map(|(number, line)| (number, decode(&line))).collect()
}
