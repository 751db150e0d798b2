//! The records that a reader holds, in the order in which it delivers them.

use std::collections::HashMap;
use std::io::Write;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use memmap2::MmapMut;

use super::memory::{self, Cache};
use super::share::Share;
use super::workers;
use crate::error::bail;
use crate::{Result, threads};

/// A span keeps a record's length in this many bits, below its offset.
const LENGTH_BITS: u32 = 24;
/// The length that stands for any from here on.
const LONG: usize = (1 << LENGTH_BITS) - 1;
const MOST_BYTES: u64 = 1 << (64 - LENGTH_BITS);
/// The bytes in one write: few enough to stay in the cache until then.
const BLOCK: usize = 256 << 10;
/// How many records before its turn a record is asked for.
const AHEAD: usize = 16;
/// The most bytes in a record that counts as short.
const SHORT: usize = 32;

#[derive(Default)]
pub struct Window {
    /// The records, in any order. Only the pages that are written to take memory.
    arena: Option<MmapMut>,
    spans: Spans,
}

#[derive(Default)]
struct Spans {
    /// Atomic only so that threads can fill them in at random.
    packed: Vec<AtomicU64>,
    long_lengths: Mutex<HashMap<usize, usize>>,
}

/// What an order needs to put its next records in a window.
pub struct Refill<'a, S: ?Sized> {
    pub source: &'a S,
    pub share: &'a Share,
    pub threads: usize,
    pub window: &'a mut Window,
}

/// Lets several threads fill a window.
pub struct Filler<'a> {
    /// The offset of the unused part of the arena, and that part.
    free: Mutex<(usize, &'a mut [u8])>,
    spans: &'a Spans,
}

impl Window {
    /// Makes room for `records` records of at most `bytes` bytes in all, in place of the old ones.
    pub fn refill(&mut self, records: u64, bytes: u64) -> Result<Filler<'_>> {
        if records >= u32::MAX.into() || bytes >= MOST_BYTES {
            bail!("a window can hold neither 2^32 records nor 1 TiB; choose a smaller one");
        }
        let arena = match self.arena.take().filter(|arena| arena.len() as u64 >= bytes) {
            Some(arena) => arena,
            None => {
                // The spare eighth lets the next windows, which are about as large, reuse these pages.
                let size = (bytes + bytes / 8) as usize;
                let mut arena = MmapMut::map_anon(size).map_err(|_| memory::exhausted(size))?;
                memory::prefer_huge_pages(&mut arena);
                arena
            }
        };
        let (packed, records) = (&mut self.spans.packed, records as usize);
        memory::reserve(packed, records)?;
        packed.resize_with(records, AtomicU64::default);
        packed.shrink_to(records + records / 8);
        self.spans.long_lengths = Mutex::default();
        Ok(Filler { free: Mutex::new((0, self.arena.insert(arena))), spans: &self.spans })
    }

    pub fn len(&self) -> usize {
        self.spans.packed.len()
    }

    /// The record at `place`, for a caller that goes on to the next ones.
    #[inline]
    pub fn record(&self, place: usize) -> &[u8] {
        let arena = self.arena.as_deref().unwrap_or_default();
        Cache::new().prefetch_run(arena, self.spans.get((place + AHEAD).min(self.len() - 1)));
        &arena[self.spans.get(place)]
    }

    /// Writes the records from place `first` on, and tells `written` how many each write held.
    pub fn write(
        &self,
        first: usize,
        threads: usize,
        output: &mut impl Write,
        mut written: impl FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        let blocks = self.blocks(first);
        let threads = workers::worth(threads, (blocks.len() * BLOCK) as u64);
        let mut to_write = blocks.iter();
        threads::in_order(
            threads,
            blocks.len() as u64,
            |block, buffer| {
                self.gather(blocks[block as usize].clone(), buffer);
                Ok(())
            },
            |buffer| {
                let block = to_write.next().expect("there is a block for each buffer");
                output.write_all(if block.len() == 1 { self.record(block.start) } else { buffer })?;
                written(block.len() as u64)
            },
        )
    }

    /// Cuts the places from `first` on into runs that fit a block, or have one record.
    fn blocks(&self, mut first: usize) -> Vec<Range<usize>> {
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        for (place, span) in self.spans.packed.iter().enumerate().skip(first) {
            let length = span.load(Relaxed) as usize & LONG;
            bytes += length;
            if bytes > BLOCK && place > first {
                blocks.push(first..place);
                (first, bytes) = (place, length);
            }
        }
        blocks.extend(Some(first..self.len()).filter(|last| !last.is_empty()));
        blocks
    }

    /// Copies the records at `places` to `buffer`, unless there is only one, which may be huge.
    fn gather(&self, places: Range<usize>, buffer: &mut Vec<u8>) {
        buffer.clear();
        if places.len() == 1 {
            return;
        }
        let (arena, cache) = (self.arena.as_deref().unwrap_or_default(), Cache::new());
        for place in places.clone() {
            cache.prefetch_run(arena, self.spans.get((place + AHEAD).min(places.end - 1)));
            let span = self.spans.get(place);
            // A copy of a fixed length needs no call and no branch.
            if let Some(more) = arena[span.start..].first_chunk::<SHORT>().filter(|_| span.len() <= SHORT) {
                let end = buffer.len() + span.len();
                buffer.extend_from_slice(more);
                buffer.truncate(end);
            } else {
                buffer.extend_from_slice(&arena[span]);
            }
        }
    }
}

impl Spans {
    #[inline(always)]
    fn get(&self, place: usize) -> Range<usize> {
        let span = self.packed[place].load(Relaxed);
        let start = (span >> LENGTH_BITS) as usize;
        match span as usize & LONG {
            LONG => start..start + self.long_length(place),
            length => start..start + length,
        }
    }

    #[cold]
    fn long_length(&self, place: usize) -> usize {
        self.long_lengths.lock().unwrap()[&place]
    }

    #[cold]
    fn set_long_length(&self, place: usize, length: usize) {
        self.long_lengths.lock().unwrap().insert(place, length);
    }
}

impl<'a> Filler<'a> {
    /// Takes `length` bytes of the arena, and gives their offset too.
    pub fn take(&self, length: usize) -> (usize, &'a mut [u8]) {
        let (offset, free) = &mut *self.free.lock().unwrap();
        *offset += length;
        (*offset - length, free.split_off_mut(..length).expect("the arena has room for the window"))
    }

    /// Says that the records which `bounds` marks from `offset` on go to these places.
    pub fn put_all(&self, places: &[u32], offset: usize, bounds: &[usize]) {
        let cache = Cache::new();
        for (record, (&place, &[start, end])) in places.iter().zip(bounds.array_windows()).enumerate() {
            if let Some(&later) = places.get(record + 32) {
                cache.prefetch(&self.spans.packed, later as usize);
            }
            self.put(place as usize, offset + start, end - start);
        }
    }

    /// Says that the record to deliver at `place` is this part of the arena.
    #[inline(always)]
    fn put(&self, place: usize, offset: usize, length: usize) {
        if length >= LONG {
            self.spans.set_long_length(place, length);
        }
        self.spans.packed[place].store((offset as u64) << LENGTH_BITS | length.min(LONG) as u64, Relaxed);
    }

    /// Copies records into the arena, each for its place.
    pub fn copy<'b>(&self, records: impl Iterator<Item = (usize, &'b [u8])> + Clone) {
        let (offset, room) = self.take(records.clone().map(|(_, record)| record.len()).sum());
        let (mut used, mut ahead, cache) = (0, records.clone().skip(AHEAD), Cache::new());
        for (place, record) in records {
            if let Some((_, later)) = ahead.next() {
                cache.prefetch_run(later, 0..later.len());
            }
            room[used..used + record.len()].copy_from_slice(record);
            self.put(place, offset + used, record.len());
            used += record.len();
        }
    }
}
