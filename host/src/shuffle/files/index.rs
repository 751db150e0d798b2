//! The saved counting pass. `docs/shuffling.md` specifies the format.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::body::Body;
use super::count::Table;
use crate::error::bail;
use crate::{Error, Output, Result};

const MAGIC: &[u8] = b"seqmill index ";
const VERSION: &[u8] = b"1\n";

/// The settings that a table of chunks depends on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    pub chunk_limit: u64,
    pub record_overhead: u64,
    pub samples: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Summary {
    cut: Cut,
    files: Vec<Counted>,
}

#[derive(Serialize, Deserialize)]
struct Counted {
    size: u64,
    times: [u64; 2],
    digest: u64,
    start: u64,
    csv: bool,
}

pub struct Index {
    summary: Summary,
    table: Table,
}

/// The bytes of the index at `path`, if one is there. An empty file counts as none.
pub fn load(path: &Path) -> Result<Option<Vec<u8>>> {
    let mut file = match File::open(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        file => file?,
    };
    let mut bytes = Vec::new();
    (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == MAGIC {
        file.read_to_end(&mut bytes)?;
    }
    Ok(Some(bytes).filter(|bytes| !bytes.is_empty()))
}

pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut output = Output::create(Some(path))?;
    output.write_all(bytes)?;
    output.finish()
}

pub fn encode(cut: &Cut, bodies: &[Body], table: &Table) -> Vec<u8> {
    let files = bodies.iter().zip(&table.digests).map(|(Body { input, start, csv, .. }, &digest)| Counted {
        size: input.size,
        times: input.times,
        digest,
        start: *start,
        csv: *csv,
    });
    let mut bytes = [MAGIC, VERSION].concat();
    let summary = Summary { cut: cut.clone(), files: files.collect() };
    serde_json::to_writer(&mut bytes, &summary).expect("a summary is plain data");
    bytes.push(b'\n');
    let mut start = 0;
    for (chunk, (&end, &records)) in table.ends.iter().zip(&table.records).enumerate() {
        for mut number in [end - start, records.into()].into_iter().chain(table.samples.get(chunk).copied()) {
            while number >= 0x80 {
                bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            bytes.push(number as u8);
        }
        start = end;
    }
    bytes.extend(XxHash3_64::oneshot(&bytes).to_le_bytes());
    bytes
}

fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(9).position(|&byte| byte < 0x80)? + 1;
    let digits = bytes.split_off(..length)?;
    Some(digits.iter().rev().fold(0, |number, &digit| number << 7 | u64::from(digit & 0x7F)))
}

impl Index {
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else { bail!("this is not a seqmill index") };
        if !rest.starts_with(VERSION) && rest.len() >= VERSION.len() {
            bail!("the index has a format version that this seqmill does not know");
        }
        Self::decode_known(bytes)
            .ok_or_else(|| Error::invalid("the index is damaged; delete it to count again"))
    }

    fn decode_known(bytes: &[u8]) -> Option<Self> {
        let (bytes, checksum) = bytes.split_last_chunk()?;
        if XxHash3_64::oneshot(bytes).to_le_bytes() != *checksum {
            return None;
        }
        let mut rest = bytes.get(MAGIC.len() + VERSION.len()..)?;
        let line = rest.split_off(..=memchr::memchr(b'\n', rest)?)?;
        let summary: Summary = serde_json::from_slice(line).ok()?;
        let digests = summary.files.iter().map(|file| file.digest).collect();
        let (mut table, mut end) = (Table { digests, ..Table::default() }, 0_u64);
        while !rest.is_empty() {
            let (length, records) = (take_number(&mut rest)?, take_number(&mut rest)?);
            end = end.checked_add(length)?;
            table.ends.push(end);
            table.records.push(records.try_into().ok().filter(|_| (1..=length).contains(&records))?);
            if summary.cut.samples.is_some() {
                table.samples.push(take_number(&mut rest)?);
            }
        }
        Some(Self { summary, table })
    }

    /// Refuses inputs whose number or sizes have changed, or their digests if those are known.
    pub fn check(&self, bodies: &[Body], digests: &[u64]) -> Result<()> {
        let counted = &self.summary.files;
        if counted.len() != bodies.len() {
            let (then, now) = (counted.len(), bodies.len());
            bail!("the input has changed from {then} files to {now}");
        }
        for (file, (counted, Body { input, .. })) in counted.iter().zip(bodies).enumerate() {
            if counted.size != input.size || digests.get(file).is_some_and(|&digest| digest != counted.digest)
            {
                bail!("{} has changed since it was counted", input.name);
            }
        }
        Ok(())
    }

    /// Takes the table out, which the caller can use if it has these settings and no file was touched.
    pub fn take_table(&mut self, cut: &Cut, bodies: &[Body]) -> Result<Option<Table>> {
        self.check(bodies, &[])?;
        let table = std::mem::take(&mut self.table);
        let same = |(counted, body): (&Counted, &Body)| {
            (counted.times, counted.start, counted.csv) == (body.input.times, body.start, body.csv)
        };
        if self.summary.cut != *cut || !self.summary.files.iter().zip(bodies).all(same) {
            return Ok(None);
        }
        let ends_a_chunk =
            |body: &Body| body.extent.end == 0 || table.ends.binary_search(&body.extent.end).is_ok();
        let total = bodies.last().map_or(0, |body| body.extent.end);
        if !bodies.iter().all(ends_a_chunk) || table.ends.last().copied().unwrap_or(0) != total {
            bail!("the index is damaged");
        }
        Ok(Some(table))
    }
}
