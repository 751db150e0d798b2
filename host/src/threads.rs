//! Spreads work over threads.
//!
//! Threads live for one call and there is no pool, so a forked child inherits nothing that could hang.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::sync_channel;
use std::thread;

use crate::Result;
use crate::error::bail;

/// The most threads that a job may ask for.
const MAX_THREADS: usize = 1024;

/// The number of threads to use: the one asked for, which is at most 1,024, or one for each core.
pub fn count(wanted: Option<usize>) -> Result<usize> {
    // Asking reads several files, which takes as long as a small job. A lock could be forked while held.
    static CORES: AtomicUsize = AtomicUsize::new(0);
    if wanted.is_none() && CORES.load(Relaxed) == 0 {
        CORES.store(thread::available_parallelism().map_or(1, NonZeroUsize::get), Relaxed);
    }
    match wanted {
        None => Ok(CORES.load(Relaxed)),
        Some(threads @ 1..=MAX_THREADS) => Ok(threads),
        Some(threads) => bail!("threads must be from 1 to {MAX_THREADS}, not {threads}"),
    }
}

/// Makes parts `0..parts` on `threads` threads and hands them to `take` in order, on this thread.
///
/// Each thread refills two buffers in turn, which bounds the memory. The first error stops the work.
pub(crate) fn in_order<Buffer: Default + Send>(
    threads: usize,
    parts: u64,
    make: impl Fn(u64, &mut Buffer) -> Result<()> + Sync,
    mut take: impl FnMut(&mut Buffer) -> Result<()>,
) -> Result<()> {
    let threads = parts.min(threads as u64) as usize;
    let mut own = Buffer::default();
    if threads <= 1 {
        return (0..parts).try_for_each(|part| make(part, &mut own).and_then(|()| take(&mut own)));
    }
    thread::scope(|scope| {
        let make = &make;
        let mut workers = Vec::new();
        for first in 0..threads as u64 {
            let (give_back, emptied) = sync_channel(2);
            let (hand_over, made) = sync_channel(2);
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let buffers = [Buffer::default(), Buffer::default()].into_iter().chain(emptied);
                (first..parts).step_by(threads).zip(buffers).all(|(part, mut buffer)| {
                    hand_over.send(make(part, &mut buffer).map(|()| buffer)).is_ok()
                })
            });
            workers.push(worker.is_ok().then_some((made, give_back)));
        }
        for (part, worker) in (0..parts).zip(workers.iter().cycle()) {
            // A thread that cannot start, as under a memory cap, leaves its parts to this one.
            let Some((made, give_back)) = worker else {
                make(part, &mut own).and_then(|()| take(&mut own))?;
                continue;
            };
            // A worker hangs up early only by panicking, and the scope passes that on.
            let Ok(buffer) = made.recv() else { break };
            let mut buffer = buffer?;
            take(&mut buffer)?;
            give_back.send(buffer).ok();
        }
        Ok(())
    })
}
