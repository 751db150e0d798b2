use crate::Result;
use crate::error::bail;

/// Drops invalid records, and fails once it has dropped more than its limit.
#[derive(Clone, Debug)]
pub struct Cleaner {
    limit: u64,
    dropped: u64,
}

impl Cleaner {
    /// A cleaner that allows `limit` invalid records in its lifetime.
    pub const fn new(limit: u64) -> Self {
        Self { limit, dropped: 0 }
    }

    /// How many records it has dropped.
    pub const fn dropped(&self) -> u64 {
        self.dropped
    }

    /// Removes from all of a batch's streams each record that is invalid in any of them.
    ///
    /// Each stream holds one item for each record. The records that stay keep their order.
    pub fn clean<T>(&mut self, streams: &mut [Vec<T>], is_valid: impl Fn(&T) -> bool) -> Result<()> {
        let records = streams.first().map_or(0, Vec::len);
        if let Some(other) = streams.iter().find(|stream| stream.len() != records) {
            bail!("one stream of the batch has {records} records, and another {}", other.len());
        }
        if records == 0 {
            return Ok(());
        }
        let valid: Vec<bool> =
            (0..records).map(|record| streams.iter().all(|stream| is_valid(&stream[record]))).collect();
        for stream in &mut *streams {
            let mut valid = valid.iter();
            stream.retain(|_| valid.next() == Some(&true));
        }
        self.count((records - streams[0].len()) as u64)
    }

    /// Counts records that the caller has dropped itself.
    pub fn count(&mut self, records: u64) -> Result<()> {
        self.dropped = self.dropped.saturating_add(records);
        if self.dropped > self.limit {
            bail!("too many invalid records: {}, and the limit is {}", self.dropped, self.limit);
        }
        Ok(())
    }
}
