use std::sync::Mutex;
use std::{panic, thread};

use crate::Result;

/// More threads than this would add their buffers to the memory, and little to the speed.
const MOST_THREADS: usize = 8;

/// How many of `threads` are worth starting for a job on this many bytes.
pub fn worth(threads: usize, bytes: u64) -> usize {
    threads.min(MOST_THREADS).min(1 + (bytes >> 20) as usize)
}

/// Runs `job` on each of `items` in any order, on this thread and `threads - 1` others.
///
/// Each thread has its own scratch space. The first error stops the work.
pub fn for_each<Item: Send, Scratch: Default>(
    threads: usize,
    items: &mut [Item],
    job: impl Fn(&mut Item, &mut Scratch) -> Result<()> + Sync,
) -> Result<()> {
    let threads = threads.clamp(1, items.len().max(1));
    // Neighbours write to the same cache lines and pages, so they go to the same thread.
    let runs = Mutex::new(Some(items.chunks_mut((items.len() / (8 * threads)).max(1))));
    let next = || runs.lock().unwrap().as_mut()?.next();
    let work = || {
        let mut scratch = Scratch::default();
        while let Some(run) = next() {
            let result = run.iter_mut().try_for_each(|item| job(item, &mut scratch));
            result.inspect_err(|_| *runs.lock().unwrap() = None)?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        // A thread that cannot start leaves its work to the rest.
        let others: Vec<_> =
            (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
        others.into_iter().fold(work(), |result, other| {
            result.and(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
        })
    })
}
