//! The fair order, and the unshuffled one, which is the same with one lane and no draws.
//!
//! The shuffled chunks make one list of records, which is cut into lanes of equal length. Position
//! `p` of the epoch belongs to lane `p % lanes`. The positions are cut into windows, and within a
//! window each lane shuffles its own records. Nothing here may change once it is released.

use std::iter;
use std::ops::Range;

use seqmill_core::random::{Address, Purpose, below};

use super::memory::{self, Cache};
use super::order::RECORD_OVERHEAD;
use super::share::Share;
use super::source::{self, Chunk, Loaded, Source};
use super::window::{Filler, Refill};
use super::workers;
use crate::Result;
use crate::error::bail;

/// A multiple of the usual numbers of ranks: the powers of two up to 64, and three times each.
const LANES: u64 = 192;
/// The place of a record that belongs to another reader.
const SKIPPED: u32 = u32::MAX;

pub struct Fair {
    /// The seed and the epoch, unless the order is unshuffled.
    key: Option<(u64, u32)>,
    window: u64,
    lanes: u64,
    /// The chunks in order, and where each starts in the list of records, which ends at the last start.
    chunks: Vec<u32>,
    starts: Vec<u64>,
    /// The number of windows before any is halved, and those of them that are still to come.
    windows: u64,
    to_come: Range<u64>,
    /// The positions of the halves that are still to come, the next one last.
    halves: Vec<Range<u64>>,
}

/// What one lane has in one window.
struct Part {
    first_position: u64,
    /// Its records, in the list of all of them.
    records: Range<u64>,
}

/// What a part takes from one chunk.
struct Piece {
    chunk: u32,
    in_chunk: Range<usize>,
    in_part: Range<usize>,
}

fn cost(chunk: Chunk) -> u64 {
    chunk.bytes + RECORD_OVERHEAD * chunk.records
}

/// The cost of the largest chunk that could have been cut smaller.
fn largest_chunk(source: &(impl Source + ?Sized)) -> u64 {
    source::chunks(source).filter(|chunk| chunk.records > 1).map(cost).max().unwrap_or(0)
}

impl Fair {
    pub fn new(source: &(impl Source + ?Sized), window: u64, seed: u64, epoch: u32) -> Result<Self> {
        let fits = source::chunks(source).map(cost).sum::<u64>() <= window;
        let largest = largest_chunk(source);
        // With larger chunks the lanes would not fit, and would read them over and over.
        if !fits && largest > window / 256 {
            bail!("a window of {window} bytes is too small for chunks that cost {largest}: it must hold 256");
        }
        Ok(Self::plan(source, Some((seed, epoch)), window, if fits { 1 } else { LANES }))
    }

    pub fn unshuffled(source: &(impl Source + ?Sized)) -> Self {
        Self::plan(source, None, largest_chunk(source).max(1 << 20).saturating_mul(16), 1)
    }

    fn plan(source: &(impl Source + ?Sized), key: Option<(u64, u32)>, window: u64, lanes: u64) -> Self {
        let mut chunks = Vec::new();
        permute(&mut chunks, source.chunk_count(), key.filter(|_| lanes > 1), Purpose::ChunkOrder, 0);
        let ends = chunks.iter().scan(0, |end, &chunk| {
            *end += source.chunk(chunk).records;
            Some(*end)
        });
        let mut starts = Vec::with_capacity(chunks.len() + 1);
        starts.extend(iter::once(0).chain(ends));
        // Windows are planned three quarters full, which leaves room for the chunks at their edges.
        let cost = u128::from(source::chunks(source).map(cost).sum::<u64>());
        let window_cost = u128::from(window.max(1));
        let windows = if cost <= window_cost { 1 } else { (4 * cost).div_ceil(3 * window_cost) };
        let windows = windows.min(starts[chunks.len()].into()) as u64;
        Self { key, window, lanes, chunks, starts, windows, to_come: 0..windows, halves: Vec::new() }
    }

    fn records(&self) -> u64 {
        self.starts[self.chunks.len()]
    }

    /// Fills `window` from the next one in which the share has records, and says if there was one.
    pub fn advance(
        &mut self,
        Refill { source, share, threads, window }: Refill<impl Source + ?Sized>,
    ) -> Result<bool> {
        let Some(positions) = self.next_window(source, share) else { return Ok(false) };
        let mut parts: Vec<Part> = self.parts(positions.clone()).collect();
        parts.retain(|part| share.may_meet(part.first_position, self.lanes));
        let bytes = self.touched(source, &parts).map(|chunk| chunk.bytes).sum();
        let before = share.before(positions.start);
        let filler = window.refill(share.before(positions.end) - before, bytes)?;

        let threads = workers::worth(threads, bytes);
        let threads_a_part = if parts.len() == 1 { threads } else { 1 };
        workers::for_each(threads, &mut parts, |part, (places, scratch): &mut (Vec<u32>, Loaded)| {
            self.find_places(part, share, before, places)?;
            let mut loads: Vec<Load> =
                self.pieces(part).filter_map(|piece| Load::new(source, piece, places, &filler)).collect();
            let run = |load: &mut Load, scratch: &mut Loaded| load.run(source, scratch, &filler);
            match threads_a_part {
                1 => loads.iter_mut().try_for_each(|load| run(load, scratch)),
                _ => workers::for_each(threads_a_part, &mut loads, run),
            }
        })?;
        Ok(true)
    }

    fn next_window(&mut self, source: &(impl Source + ?Sized), share: &Share) -> Option<Range<u64>> {
        loop {
            let positions = match self.halves.pop() {
                Some(half) => half,
                None => {
                    let number = u128::from(self.to_come.next()?);
                    let edge =
                        |number| (number * u128::from(self.records()) / u128::from(self.windows)) as u64;
                    edge(number)..edge(number + 1)
                }
            };
            let Range { start, end } = positions;
            if share.before(start) == share.before(end) {
                continue;
            }
            let parts: Vec<Part> = self.parts(start..end).collect();
            if end - start == 1 || self.touched(source, &parts).map(cost).sum::<u64>() <= self.window {
                return Some(positions);
            }
            let middle = start.midpoint(end);
            self.halves.extend([middle..end, start..middle]);
        }
    }

    fn parts(&self, positions: Range<u64>) -> impl Iterator<Item = Part> {
        let (records, lanes, end) = (self.records(), self.lanes, positions.end);
        positions.take(lanes as usize).map(move |first_position| {
            let lane = first_position % lanes;
            let first = lane * (records / lanes) + lane.min(records % lanes) + first_position / lanes;
            Part { first_position, records: first..first + (end - first_position).div_ceil(lanes) }
        })
    }

    fn pieces(&self, part: &Part) -> impl Iterator<Item = Piece> {
        let Range { start, end } = part.records;
        let first = self.starts.partition_point(|&chunk_start| chunk_start <= start) - 1;
        let chunks = self.chunks[first..].iter().zip(self.starts[first..].array_windows());
        chunks.take_while(move |(_, [from, _])| *from < end).filter(|(_, [from, to])| from < to).map(
            move |(&chunk, &[from, to])| {
                let after = |origin| (from.max(start) - origin) as usize..(to.min(end) - origin) as usize;
                Piece { chunk, in_chunk: after(from), in_part: after(start) }
            },
        )
    }

    /// The chunks that these parts take records from, once for each part.
    fn touched(&self, source: &(impl Source + ?Sized), parts: &[Part]) -> impl Iterator<Item = Chunk> {
        parts.iter().flat_map(|part| self.pieces(part)).map(|piece| source.chunk(piece.chunk))
    }

    /// Sets `places` to where each of the part's records goes in a window that comes after `before`
    /// records of the share.
    fn find_places(&self, part: &Part, share: &Share, before: u64, places: &mut Vec<u32>) -> Result<()> {
        let records = part.records.end - part.records.start;
        places.clear();
        if records >= SKIPPED.into() {
            bail!("cannot shuffle {records} records at once; choose a smaller window");
        }
        memory::reserve(places, records as usize)?;
        permute(places, records as u32, self.key, Purpose::RecordOrder, part.first_position);
        if share.has_all_from(part.first_position) {
            let first = (share.before(part.first_position) - before) as u32;
            places.iter_mut().for_each(|turn| *turn = first + *turn * self.lanes as u32);
            return Ok(());
        }
        for turn in places {
            let position = part.first_position + u64::from(*turn) * self.lanes;
            *turn = if share.contains(position) { (share.before(position) - before) as u32 } else { SKIPPED };
        }
        Ok(())
    }
}

/// Fills the empty `items` with `0..count`, shuffled by Fisher and Yates's method if there is a key.
fn permute(items: &mut Vec<u32>, count: u32, key: Option<(u64, u32)>, purpose: Purpose, index: u64) {
    items.extend(0..count);
    let Some((seed, epoch)) = key else { return };
    let mut stream = Address { epoch, ..Address::new(purpose, seed, index) }.stream();
    // Drawing ahead lets the cache misses of a long list overlap.
    let (mut draws, cache) = ([0; 64], Cache::new());
    for first in (1..count).step_by(draws.len()) {
        for (draw, item) in draws.iter_mut().zip(first..count) {
            *draw = below(&mut stream, item + 1) as usize;
            cache.prefetch(items, *draw);
        }
        draws.iter().zip(first..count).for_each(|(&draw, item)| items.swap(item as usize, draw));
    }
}

/// The work of putting a piece's records in their places.
struct Load<'a> {
    piece: Piece,
    places: &'a [u32],
    /// If every record of the chunk is wanted, the part of the window into which it is read directly.
    room: Option<(usize, &'a mut [u8])>,
}

impl<'a> Load<'a> {
    /// None if all the records are skipped. `places` are those of the whole part.
    fn new<'window: 'a>(
        source: &(impl Source + ?Sized),
        piece: Piece,
        places: &'a [u32],
        filler: &Filler<'window>,
    ) -> Option<Self> {
        let (size, places) = (source.chunk(piece.chunk), &places[piece.in_part.clone()]);
        let wanted = places.iter().filter(|&&place| place != SKIPPED).count();
        let room = (wanted == size.records as usize).then(|| filler.take(size.bytes as usize));
        (wanted > 0).then_some(Self { piece, places, room })
    }

    fn run(&mut self, source: &(impl Source + ?Sized), scratch: &mut Loaded, filler: &Filler) -> Result<()> {
        if let Some((offset, room)) = &mut self.room {
            source::read(source, self.piece.chunk, room, &mut scratch.bounds)?;
            filler.put_all(self.places, *offset, &scratch.bounds);
        } else {
            scratch.load(source, self.piece.chunk)?;
            let records = self.places.iter().zip(self.piece.in_chunk.clone());
            let records = records.filter(|(place, _)| **place != SKIPPED);
            filler.copy(records.map(|(&place, record)| (place as usize, scratch.record(record))));
        }
        Ok(())
    }
}
