//! The one pass over the input that cuts it into chunks.

use std::borrow::Cow;
use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use twox_hash::XxHash3_64;

use super::Files;
use super::body::Body;
use crate::error::bail;
use crate::shuffle::source::Loaded;
use crate::shuffle::{Order, Source, workers};
use crate::text::lines::RecordEnds;
use crate::{Error, Result, threads};

/// The bytes in one read. Digests depend on it, so it is part of the index format.
const BLOCK: u64 = 512 << 10;

/// The chunks of all the bodies, one after another.
#[derive(Default)]
pub struct Table {
    pub ends: Vec<u64>,
    pub records: Vec<u32>,
    /// Empty if each record is one sample.
    pub samples: Vec<u64>,
    /// A hash of each file.
    pub digests: Vec<u64>,
}

#[derive(Default)]
struct Block {
    file: usize,
    offset: u64,
    bytes: Vec<u8>,
    /// How many of those come before the body.
    skipped: usize,
    digest: u64,
    ends: Vec<usize>,
}

/// Cuts the bodies into the chunks of `order`, and tells `read` how many bytes each block held.
pub fn cut(
    bodies: &[Body],
    order: Order,
    threads: usize,
    read: &mut impl FnMut(u64) -> Result<()>,
) -> Result<Table> {
    let mut firsts = vec![0];
    for (file, body) in bodies.iter().enumerate() {
        firsts.push(firsts[file] + body.input.size.div_ceil(BLOCK));
    }
    let (blocks, sizes) = (firsts[bodies.len()], bodies.iter().map(|body| body.input.size));
    // Handing a small file to another thread costs more than reading it, so such files go in runs.
    let run = (BLOCK / sizes.clone().max().unwrap_or(0).max(8 << 10)).max(1);
    let mut cutter = Cutter::new(order, bodies.len());
    let mut finder = RecordEnds::new(false);
    threads::in_order(
        workers::worth(threads, sizes.sum()),
        blocks.div_ceil(run),
        |part, made: &mut Vec<Block>| {
            made.resize_with(run.min(blocks - part * run) as usize, Block::default);
            made.iter_mut().zip(part * run..).try_for_each(|(block, number)| {
                let file = firsts.partition_point(|&first| first <= number) - 1;
                block.load(bodies, file, (number - firsts[file]) * BLOCK)
            })
        },
        |made| {
            made.iter_mut().try_for_each(|block| {
                let body = &bodies[block.file];
                if block.offset == 0 {
                    finder = RecordEnds::new(body.csv);
                }
                let digest = &mut cutter.table.digests[block.file];
                *digest = XxHash3_64::oneshot_with_seed(*digest, &block.digest.to_le_bytes());
                finder.sift(&block.bytes[block.skipped..], &mut block.ends);
                cutter.add(body.extent.start + block.offset.saturating_sub(body.start), &block.ends)?;
                if block.offset + BLOCK >= body.input.size {
                    finder.finish(body.first_line).map_err(|error| error.at(&body.input.name))?;
                    cutter.end_file(body.extent.end)?;
                }
                read(block.bytes.len() as u64)
            })
        },
    )?;
    Ok(cutter.table)
}

impl Block {
    fn load(&mut self, bodies: &[Body], file: usize, offset: u64) -> Result<()> {
        let body = &bodies[file];
        (self.file, self.offset) = (file, offset);
        self.bytes.resize(BLOCK.min(body.input.size - offset) as usize, 0);
        body.input.read(offset, &mut self.bytes)?;
        self.digest = XxHash3_64::oneshot(&self.bytes);
        self.skipped = body.start.saturating_sub(offset).min(self.bytes.len() as u64) as usize;
        RecordEnds::new(body.csv).find_candidates(&self.bytes[self.skipped..], &mut self.ends);
        Ok(())
    }
}

/// Begins a new chunk with each file, and when the next record would take a chunk over the limit.
struct Cutter {
    order: Order,
    table: Table,
    /// The end of the last record, and the records and cost of the chunk that it is in.
    end: u64,
    records: u32,
    cost: u64,
}

impl Cutter {
    fn new(order: Order, files: usize) -> Self {
        Self {
            order,
            table: Table { digests: vec![0; files], ..Table::default() },
            end: 0,
            records: 0,
            cost: 0,
        }
    }

    /// Adds the records that end at these distances from `origin`.
    fn add(&mut self, origin: u64, ends: &[usize]) -> Result<()> {
        let (limit, overhead) = (self.order.chunk_limit(), self.order.record_overhead());
        for end in ends.iter().map(|&end| origin + end as u64) {
            let cost = end - self.end + overhead;
            if self.cost + cost > limit || self.records == u32::MAX {
                self.end_chunk()?;
            }
            (self.end, self.records, self.cost) = (end, self.records + 1, self.cost + cost);
        }
        Ok(())
    }

    fn end_file(&mut self, end: u64) -> Result<()> {
        if self.end < end {
            self.add(end, &[0])?;
        }
        self.end_chunk()
    }

    fn end_chunk(&mut self) -> Result<()> {
        let most = self.order.most_chunks();
        if self.records == 0 {
            return Ok(());
        }
        if self.table.ends.len() == most {
            let setting = if matches!(self.order, Order::Cntk { .. }) { "chunk size" } else { "window" };
            bail!("the {setting} is too small for this input, which it cuts into more than {most} chunks");
        }
        self.table.ends.push(self.end);
        self.table.records.push(self.records);
        (self.records, self.cost) = (0, 0);
        Ok(())
    }
}

/// The number of items that the JSON list `field` holds in each chunk.
pub fn samples(
    files: &Files,
    field: &str,
    threads: usize,
    read: &mut impl FnMut(u64) -> Result<()>,
) -> Result<Vec<u64>> {
    let mut samples = Vec::new();
    threads::in_order(
        workers::worth(threads, files.table.ends.last().copied().unwrap_or(0)),
        files.chunk_count().into(),
        |chunk, (loaded, sum): &mut (Loaded, u64)| {
            let chunk = chunk as u32;
            loaded.load(files, chunk)?;
            let lengths = (0..files.chunk(chunk).records as usize).map(|record| {
                list_length(loaded.record(record), field)
                    .map_err(|error| error.at(files.place(chunk, record)))
            });
            *sum = lengths.sum::<Result<u64>>()?;
            Ok(())
        },
        |(_, sum)| {
            samples.push(*sum);
            read(0)
        },
    )?;
    Ok(samples)
}

fn list_length(record: &[u8], field: &str) -> Result<u64> {
    if record.trim_ascii().is_empty() {
        return Ok(0);
    }
    let object: HashMap<Cow<str>, &RawValue> = serde_json::from_slice(record)
        .map_err(|cause| Error::invalid(format!("not a JSON object (at column {})", cause.column())))?;
    let Some(value) = object.get(field) else { bail!("there is no field {field:?}") };
    match serde_json::from_str::<Vec<IgnoredAny>>(value.get()) {
        Ok(items) => Ok(items.len() as u64),
        Err(_) => bail!("{field:?} is not a list"),
    }
}
