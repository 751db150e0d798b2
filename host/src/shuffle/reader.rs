use std::io::Write;
use std::ops::Deref;

use super::fair::Fair;
use super::share::Share;
use super::sliding::Sliding;
use super::window::{Refill, Window};
use super::{Batches, Order, Source, source};
use crate::error::bail;
use crate::{Result, Shard, threads};

/// One epoch of an order, and the share of it to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shuffle {
    /// The order.
    pub order: Order,
    /// The seed, which all shards of a job must share.
    pub seed: u64,
    /// The pass over the data, from 0.
    pub epoch: u32,
    /// The first position to read. Positions count the records of all shards.
    pub start: u64,
    /// Shard `K/N` has the positions that are `K` mod `N`. In CNTK's order it has whole chunks
    /// instead, as CNTK's workers do, unless there are `batches`.
    pub shard: Shard,
    /// The part of the shard that one worker of a data loader reads.
    pub batches: Option<Batches>,
    /// The threads to use, or one for each core. They never change the result.
    pub threads: Option<usize>,
}

impl Shuffle {
    /// All of epoch 0.
    pub const fn new(order: Order, seed: u64) -> Self {
        Self { order, seed, epoch: 0, start: 0, shard: Shard::WHOLE, batches: None, threads: None }
    }
}

/// Reads the records of a [`Shuffle`] from a reference to a [`Source`], such as `&Files` or an `Arc`.
pub struct Reader<S> {
    source: S,
    plan: Plan,
    share: Share,
    threads: usize,
    window: Window,
    /// The place of the next record in the window.
    place: usize,
    records: u64,
}

enum Plan {
    Fair(Fair),
    Cntk(Box<Sliding>),
    /// A window failed to load, so going on would skip records.
    Failed,
}

impl<S: Deref<Target: Source>> Reader<S> {
    /// Plans the epoch, and reads nothing yet.
    pub fn new(source: S, shuffle: &Shuffle) -> Result<Self> {
        let Shuffle { order, seed, epoch, start, shard, batches, threads } = *shuffle;
        let threads = threads::count(threads)?;
        let total: u64 = source::chunks(&*source).map(|chunk| chunk.records).sum();
        if start > total {
            bail!("the start {start} is past the end of the epoch, which has {total} records");
        }
        let mut share = Share { start, shard, batches };
        let records = share.before(total);
        let plan = match order {
            Order::Fair { window } => Plan::Fair(Fair::new(&*source, window, seed, epoch)?),
            Order::Unshuffled => Plan::Fair(Fair::unshuffled(&*source)),
            Order::Cntk { window, .. } => {
                let mut worker = Shard::WHOLE;
                if batches.is_none() {
                    (worker, share.shard) = (shard, Shard::WHOLE);
                }
                Plan::Cntk(Box::new(Sliding::new(&*source, window, seed, epoch, worker)?))
            }
        };
        Ok(Self { source, plan, share, threads, window: Window::default(), place: 0, records })
    }

    /// How many records it delivers in all. For a shard of whole chunks, this is an estimate.
    pub fn records(&self) -> u64 {
        self.records
    }

    /// How many records it can deliver before it has to read again.
    pub fn buffered(&self) -> usize {
        self.window.len() - self.place
    }

    /// Reads until a record is [`buffered`](Self::buffered), and says whether the epoch had one left.
    pub fn fill(&mut self) -> Result<bool> {
        while self.buffered() == 0 {
            let Self { source, share, threads, window, .. } = self;
            let refill = Refill { source: &**source, share, threads: *threads, window };
            let advanced = match &mut self.plan {
                Plan::Fair(plan) => plan.advance(refill),
                Plan::Cntk(plan) => plan.advance(refill),
                Plan::Failed => bail!("the reader cannot go on after an error"),
            };
            if advanced.is_err() {
                (self.plan, self.window, self.place) = (Plan::Failed, Window::default(), 0);
            }
            if !advanced? {
                return Ok(false);
            }
            self.place = 0;
        }
        Ok(true)
    }

    /// The next record, or none at the end of the epoch.
    pub fn next_record(&mut self) -> Result<Option<&[u8]>> {
        if !self.fill()? {
            return Ok(None);
        }
        self.place += 1;
        Ok(Some(self.window.record(self.place - 1)))
    }

    /// Writes all the records that are left, in large blocks.
    ///
    /// `written` hears how many records each block held, and can stop the work with an error.
    pub fn write_to(
        mut self,
        output: &mut impl Write,
        mut written: impl FnMut(u64) -> Result<()>,
    ) -> Result<()> {
        while self.fill()? {
            self.window.write(self.place, self.threads, output, &mut written)?;
            self.place = self.window.len();
        }
        Ok(())
    }
}
