//! Times the batch kernel. `benchmarks/generating.py` runs it beside the peers.
//!
//! Each line of standard input is `ROWS DTYPE THREADS CONFIG`, and is answered with the best rate,
//! in millions of tokens a second, over a fifth of a second.

use std::time::{Duration, Instant};

use seqmill::tasks::{Batch, Dtype, Id};
use seqmill::{Task, with_dtype};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in std::io::stdin().lines() {
        let line = line?;
        let [rows, dtype, threads, config] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            return Err("expected ROWS DTYPE THREADS CONFIG".into());
        };
        let task = Task::from_config(config.parse()?)?;
        let (rows, threads) = (rows.parse()?, threads.parse()?);
        println!("{:.0}", with_dtype!(dtype.parse::<Dtype>()?, T => rate::<T>(&task, rows, threads)?));
    }
    Ok(())
}

fn rate<T: Id>(task: &Task, rows: u64, threads: usize) -> seqmill::Result<f64> {
    let mut batch = Batch::<T>::default();
    task.expect(u64::MAX);
    let (mut best, mut start, began) = (0f64, 0, Instant::now());
    while start < 3 * rows || began.elapsed() < Duration::from_millis(200) {
        let clock = Instant::now();
        task.refill(&mut batch, start..start + rows, threads)?;
        let seconds = clock.elapsed().as_secs_f64();
        best = best.max(batch.lengths.iter().map(|&length| f64::from(length)).sum::<f64>() / seconds / 1e6);
        start += rows;
    }
    Ok(best)
}
