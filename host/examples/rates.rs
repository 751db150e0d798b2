//! Times a task for the scripts in `benchmarks/`, and prints the best time in seconds.
//!
//! `rates batch|label ROWS DTYPE THREADS CONFIG`

use std::time::{Duration, Instant};

use seqmill::tasks::{Batch, Dtype};
use seqmill::{Result, Task, with_dtype};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Ok([_, job, rows, dtype, threads, config]) = <[_; 6]>::try_from(Vec::from_iter(std::env::args()))
    else {
        return Err("expected batch|label ROWS DTYPE THREADS CONFIG".into());
    };
    let (task, rows, threads) = (Task::from_config(config.parse()?)?, rows.parse()?, threads.parse()?);
    task.expect(u64::MAX);
    let best = if job == "label" {
        let Batch { tokens, mut labels, width, .. } = task.batch::<i64>(0..rows)?;
        let mut rows: Vec<_> = tokens.chunks(width).zip(labels.chunks_mut(width)).collect();
        best_time(|_| task.label_rows(&mut rows).map_err(|(_, error)| error))
    } else {
        with_dtype!(dtype.parse::<Dtype>()?, T => {
            let mut batch = Batch::<T>::default();
            best_time(|call| task.refill(&mut batch, call * rows..(call + 1) * rows, threads))
        })
    };
    println!("{}", best?.as_secs_f64());
    Ok(())
}

fn best_time(mut run: impl FnMut(u64) -> Result<()>) -> Result<Duration> {
    let (mut best, began) = (Duration::MAX, Instant::now());
    for call in (0..).take_while(|&call| call < 3 || began.elapsed() < Duration::from_millis(150)) {
        let clock = Instant::now();
        run(call)?;
        best = best.min(clock.elapsed());
    }
    Ok(best)
}
