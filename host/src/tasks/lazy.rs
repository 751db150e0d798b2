//! Decides when a table is worth building.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Past this, a table misses the cache so often that the step function is as fast.
pub(super) const MAX_ENTRIES: u64 = 1 << 19;
/// Building an entry takes about as long as generating this many tokens with a vectorised step.
pub(super) const TOKENS_PER_ENTRY: u64 = 32;

/// A table that is built once the work done without it has cost about as much as building it would.
///
/// Nobody waits for the thread that builds it, so neither does a child that was forked meanwhile.
pub(super) struct Lazy<T> {
    table: OnceLock<T>,
    tokens: AtomicU64,
    tried: AtomicU64,
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self { table: OnceLock::new(), tokens: AtomicU64::new(0), tried: AtomicU64::new(0) }
    }
}

impl<T> Lazy<T> {
    pub fn get(&self) -> Option<&T> {
        self.table.get()
    }

    /// Counts more work. `build` gets the most entries that it may make.
    pub fn earn(&self, tokens: u64, build: impl FnOnce(usize) -> Option<T>) {
        let tried = self.tried.load(Relaxed);
        if tried == MAX_ENTRIES || self.get().is_some() {
            return;
        }
        let tokens = tokens.min(MAX_ENTRIES * TOKENS_PER_ENTRY);
        let limit = ((self.tokens.fetch_add(tokens, Relaxed) + tokens) / TOKENS_PER_ENTRY).min(MAX_ENTRIES);
        // The size is unknown beforehand. Limits that grow fourfold keep the failed attempts cheap.
        let due = limit > 4 * tried || limit == MAX_ENTRIES;
        if due
            && self.tried.compare_exchange(tried, limit, Relaxed, Relaxed).is_ok()
            && let Some(table) = build(limit as usize)
        {
            self.table.set(table).ok();
        }
    }
}
