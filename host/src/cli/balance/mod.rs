mod labels;

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::{Float64Array, Int64Array};
use labels::Labels;
use seqmill_core::random::STREAM_VERSION;
use seqmill_core::sampling::{Balance, ClassBatches, Sample};

use super::{progress, seed_or_random, tell};
use crate::error::bail;
use crate::formats::rows::{Format, Reader, Rows, Writer};
use crate::sampling::{LabelledSet, WeightedSampler};
use crate::{Result, Shard};

const MAX_SIZE: u64 = 1 << 40;

/// Resample a manifest so that its classes are balanced, or give it weights that balance them.
///
/// Rows are drawn with replacement, and the class counts go to standard error.
/// Example: seqmill balance train.csv --class label --group speaker --seed 0 -o balanced.csv
#[derive(clap::Args)]
pub struct Args {
    /// CSV, JSON Lines or Parquet [default: standard input]
    #[arg(value_name = "FILE")]
    input: Option<PathBuf>,
    /// The column of classes, as text or integers
    #[arg(long, value_name = "COLUMN")]
    class: String,
    /// Also balance this column, such as the speaker, within each class
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// The column of weights that the rows start with [default: all 1]
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// A class of n rows gets a share in proportion to n^(1/T): 1 changes nothing, inf makes them equal
    #[arg(long, value_name = "T", default_value_t = f64::INFINITY, allow_negative_numbers = true)]
    temperature: f64,
    /// Keep only these classes
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    keep: Vec<String>,
    /// Count these classes as one; may be repeated
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    merge: Vec<String>,
    /// Allow classes that differ only in letter case, letter width or a final full stop
    #[arg(long)]
    case_sensitive: bool,
    /// Write each row's class id, from 0 and after any merging, to this column
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// Draw nothing: write each kept row once, with its balanced weight in this column
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["size", "per_class", "epoch", "start", "shard"])]
    weight_column: Option<String>,
    /// Draw batches of this many classes
    #[arg(long, value_name = "P", requires = "per_class")]
    classes_per_batch: Option<u32>,
    /// The rows of each class in such a batch
    #[arg(long, value_name = "M", requires = "classes_per_batch", conflicts_with_all = ["group", "temperature"])]
    per_class: Option<u32>,
    /// The rows to draw [default: as many as are kept, rounded up to whole batches]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_SIZE))]
    size: Option<u64>,
    /// The seed [default: a random one, which is reported]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// The pass over the data; each has its own draws
    #[arg(long, value_name = "E", default_value_t = 0)]
    epoch: u32,
    /// The index of the first draw
    #[arg(long, value_name = "I", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..1 << 62))]
    start: u64,
    /// Write only the draws, or batches, whose index mod N is K
    #[arg(long, value_name = "K/N", default_value_t = Shard::WHOLE, hide_default_value = true)]
    shard: Shard,
    /// The format to read [default: by the extension, or jsonl]
    #[arg(long, value_name = "F")]
    input_format: Option<Format>,
    /// The format to write [default: by the extension of -o, or jsonl]
    #[arg(long, value_name = "F")]
    format: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let balance = Balance { temperature: self.temperature, groups: self.group.is_some() };
        balance.check()?;
        let mut writer = Writer::create(self.output.as_deref(), self.format)?;
        let mut rows = Reader::open(self.input.as_deref(), self.input_format)?.read_all()?;
        let classes = Labels::read(&rows, &self.class)?;
        if rows.is_empty() {
            bail!("there are no rows to balance");
        }
        let mut storage = Vec::new();
        let map = classes.map(&self.keep, &self.merge, &mut storage)?;
        if !self.case_sensitive {
            classes.check_case(map)?;
        }
        let ids = classes.ids.iter().map(|&class| map.to_compact(class)).collect::<Result<Vec<_>, _>>()?;
        let kept: Vec<usize> = (0..rows.len()).filter(|&row| ids[row].is_some()).collect();
        let set = LabelledSet { samples: self.samples(&rows, &classes)?, map: Some(map) };
        if let Some(column) = &self.id_column {
            rows.set(column, Arc::new(ids.iter().map(|id| id.map(i64::from)).collect::<Int64Array>()))?;
        }

        let report = if let Some(column) = &self.weight_column {
            let weights = set.balanced_weights(balance)?;
            let expected: Vec<f64> = weights.iter().map(|weight| weight * kept.len() as f64).collect();
            rows.set(column, Arc::new(Float64Array::from(weights)))?;
            writer.start_like(&rows)?;
            kept.chunks(rows.rows_per_batch()).try_for_each(|part| writer.write(&rows.take(part)?))?;
            classes.report(map, &expected, "weighted")?
        } else {
            let seed = seed_or_random(self.seed, self.shard)?;
            let record = serde_json::json!({"version": 1, "stream_version": STREAM_VERSION, "seed": seed, "epoch": self.epoch});
            writer = writer.with_metadata("seqmill.balance", record.to_string());
            writer.start_like(&rows)?;
            let (epoch, step) = (self.epoch, self.shard.count());
            let counts = if let (Some(classes), Some(per_class)) = (self.classes_per_batch, self.per_class) {
                let sampler = set.class_sampler(ClassBatches { classes, per_class })?;
                let draw = |first, out: &mut [u32]| sampler.fill(seed, epoch, first, step, out);
                self.resample(&rows, kept.len(), sampler.batch_len(), draw, &mut writer)?
            } else {
                let sampler = WeightedSampler::new(&set.balanced_weights(balance)?)?;
                let draw = |first, out: &mut [u32]| {
                    sampler.fill(seed, epoch, first, step, out);
                    Ok(())
                };
                self.resample(&rows, kept.len(), 1, draw, &mut writer)?
            };
            classes.report(map, &counts, "after")?
        };
        writer.finish()?;
        tell(report);
        Ok(())
    }

    fn samples(&self, rows: &Rows, classes: &Labels) -> Result<Vec<Sample>> {
        let mut samples: Vec<_> = classes.ids.iter().map(|&class| Sample::new(class, 0)).collect();
        if let Some(column) = &self.group {
            samples
                .iter_mut()
                .zip(Labels::read(rows, column)?.ids)
                .for_each(|(sample, id)| sample.group = id);
        }
        if let Some(column) = &self.weights {
            for (row, weight) in rows.numbers(column)?.into_iter().enumerate() {
                if !(0.0..=f64::MAX).contains(&weight) {
                    bail!(
                        "{}: column `{column}`: a weight must be finite and 0 or more, not {weight}",
                        rows.place(row)
                    );
                }
                samples[row].weight = weight;
            }
        }
        Ok(samples)
    }

    /// Writes this shard's draws, of `unit` rows each, and returns how often each row came.
    fn resample(
        &self,
        rows: &Rows,
        kept: usize,
        unit: usize,
        draw: impl Fn(u64, &mut [u32]) -> Result<()>,
        writer: &mut Writer,
    ) -> Result<Vec<f64>> {
        let (size, unit_rows) = (self.size.unwrap_or(kept.next_multiple_of(unit) as u64), unit as u64);
        if !size.is_multiple_of(unit_rows) || !self.start.is_multiple_of(unit_rows) {
            bail!("--size and --start must be multiples of the {unit} rows in a batch");
        }
        let [first, end] =
            [self.start, self.start + size].map(|row| self.shard.items_before(row / unit_rows));
        let (step, bar) =
            (rows.rows_per_batch().div_ceil(unit), progress(Some((end - first) * unit_rows), "rows"));
        let mut counts = vec![0.0; rows.len()];
        for item in (first..end).step_by(step) {
            let mut drawn = vec![0; (end - item).min(step as u64) as usize * unit];
            draw(item * self.shard.count() + self.shard.index(), &mut drawn)?;
            let drawn: Vec<usize> = drawn.into_iter().map(|row| row as usize).collect();
            drawn.iter().for_each(|&row| counts[row] += 1.0);
            writer.write(&rows.take(&drawn)?)?;
            bar.inc(drawn.len() as u64);
        }
        Ok(counts)
    }
}
