mod labels;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Float64Array, Int64Array};
use labels::Labels;
use seqmill_core::sampling::{Balance, ClassBatches};

use super::rows::{Source, Target, record_of_draws};
use super::{progress, seed_or_random, tell};
use crate::error::bail;
use crate::formats::rows::{Rows, Writer};
use crate::sampling::{Columns, LabelledSet, WeightedSampler};
use crate::{Result, Shard, threads};

const MAX_SIZE: u64 = 1 << 40;
/// Gathering scattered rows waits for memory, and takes a few times as long as writing them.
const GATHERING_THREADS: usize = 4;

/// Resample a manifest so that its classes are balanced, or give it weights that balance them.
///
/// Rows are drawn with replacement, and the class counts go to standard error.
/// Example: seqmill balance train.csv --class label --group speaker --seed 0 -o balanced.csv
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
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
    #[command(flatten)]
    target: Target,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let balance = Balance { temperature: self.temperature, groups: self.group.is_some() };
        balance.check()?;
        // Drawn before the reading, so that a missing one is refused at once.
        let seed = if self.weight_column.is_some() { 0 } else { seed_or_random(self.seed, self.shard)? };
        let mut writer = self.target.create()?;
        let mut rows = self.source.open(&[&self.class])?.read_all()?;
        let classes = Labels::read(&rows, &self.class)?;
        if rows.is_empty() {
            bail!("there are no rows to balance");
        }
        let mut storage = Vec::new();
        let map = classes.map(&self.keep, &self.merge, &mut storage)?;
        if !self.case_sensitive {
            classes.check_case(map)?;
        }
        let ids = || classes.ids.iter().map(|&class| map.to_compact(class).ok().flatten());
        let kept = ids().flatten().count();
        let groups = self.group.as_ref().map(|column| Labels::read(&rows, column)).transpose()?;
        let weights = self.weights.as_ref().map(|column| read_weights(&rows, column)).transpose()?;
        let groups = groups.as_ref().map(|groups| &groups.ids[..]);
        let columns = Columns { classes: &classes.ids, groups, weights: weights.as_deref() };
        let set = || LabelledSet { map: Some(map), ..columns.samples() };
        let balanced_weights = || {
            if !self.keep.is_empty() || !self.merge.is_empty() {
                return set().balanced_weights(balance);
            }
            let mut weights = vec![0.0; classes.ids.len()];
            columns.balance(self.temperature, &mut weights).map(|()| weights)
        };
        if let Some(column) = &self.id_column {
            rows.set(column, Arc::new(ids().map(|id| id.map(i64::from)).collect::<Int64Array>()))?;
        }

        let report = if let Some(column) = &self.weight_column {
            let weights = balanced_weights()?;
            let expected = classes.totals(weights.iter().map(|weight| weight * kept as f64).enumerate());
            rows.set(column, Arc::new(Float64Array::from(weights)))?;
            writer.start_like(&rows)?;
            let kept: Vec<usize> = ids().zip(0..).filter_map(|(id, row)| id.and(Some(row))).collect();
            let listed = |places: Range<u64>| Ok(kept[places.start as usize..places.end as usize].to_vec());
            write(&rows, 0..kept.len() as u64, 1, listed, |_| (), &mut writer)?;
            classes.report(map, &expected, "weighted")?
        } else {
            writer = writer.with_metadata("seqmill.balance", record_of_draws(seed, self.epoch));
            writer.start_like(&rows)?;
            let (epoch, step) = (self.epoch, self.shard.count());
            let counts = if let (Some(count), Some(per_class)) = (self.classes_per_batch, self.per_class) {
                let sampler = set().class_sampler(ClassBatches { classes: count, per_class })?;
                let draw = |first, out: &mut [u32]| sampler.fill(seed, epoch, first, step, out);
                self.resample(&rows, &classes, kept, sampler.batch_len(), draw, &mut writer)?
            } else {
                let sampler = WeightedSampler::new(&balanced_weights()?)?;
                let draw = |first, out: &mut [u32]| {
                    sampler.fill(seed, epoch, first, step, out);
                    Ok(())
                };
                self.resample(&rows, &classes, kept, 1, draw, &mut writer)?
            };
            classes.report(map, &counts, "after")?
        };
        writer.finish()?;
        tell(report);
        Ok(())
    }

    /// Writes this shard's draws, of `unit` rows each, and returns how often each class came.
    fn resample(
        &self,
        rows: &Rows,
        classes: &Labels,
        kept: usize,
        unit: usize,
        draw: impl Fn(u64, &mut [u32]) -> Result<()> + Sync,
        writer: &mut Writer,
    ) -> Result<Vec<f64>> {
        let (size, unit_rows) = (self.size.unwrap_or(kept.next_multiple_of(unit) as u64), unit as u64);
        if !size.is_multiple_of(unit_rows) || !self.start.is_multiple_of(unit_rows) {
            bail!("--size and --start must be multiples of the {unit} rows in a batch");
        }
        let [first, end] =
            [self.start, self.start + size].map(|row| self.shard.items_before(row / unit_rows));
        let drawn = |items: Range<u64>| {
            let mut drawn = vec![0; (items.end - items.start) as usize * unit];
            draw(items.start * self.shard.count() + self.shard.index(), &mut drawn)?;
            Ok(drawn.into_iter().map(|row| row as usize).collect())
        };
        let mut counts = classes.totals([].into_iter());
        write(rows, first..end, unit, drawn, |row| counts[classes.ids[row] as usize] += 1.0, writer)?;
        Ok(counts)
    }
}

fn read_weights(rows: &Rows, column: &str) -> Result<Vec<f64>> {
    let weights = rows.numbers(column)?;
    if let Some(row) = weights.iter().position(|weight| !(0.0..=f64::MAX).contains(weight)) {
        bail!(
            "{}: column `{column}`: a weight must be finite and 0 or more, not {}",
            rows.place(row),
            weights[row]
        );
    }
    Ok(weights)
}

/// Writes `items` of `unit` rows each. `choose` gives the rows of some items, and `written` hears each row.
fn write(
    rows: &Rows,
    items: Range<u64>,
    unit: usize,
    choose: impl Fn(Range<u64>) -> Result<Vec<usize>> + Sync,
    mut written: impl FnMut(usize),
    writer: &mut Writer,
) -> Result<()> {
    let (count, step) = (items.end - items.start, rows.rows_per_batch().div_ceil(unit) as u64);
    let bar = progress(Some(count * unit as u64), "rows");
    threads::in_order(
        threads::count(None)?.min(GATHERING_THREADS),
        count.div_ceil(step),
        |part, gathered: &mut Option<(Rows, Vec<usize>)>| {
            let first = items.start + part * step;
            let chosen = choose(first..items.end.min(first + step))?;
            *gathered = Some((rows.take(&chosen)?, chosen));
            Ok(())
        },
        |gathered| {
            let (part, chosen) = gathered.as_ref().expect("the part was made");
            chosen.iter().for_each(|&row| written(row));
            bar.inc(chosen.len() as u64);
            writer.write(part)
        },
    )
}
