//! Clips, words and masks, the slow and obvious way. Errors are their names.

/// Gives a number from `low` to `high`, both included.
pub type Draw<'a> = &'a mut dyn FnMut(u64, u64) -> u64;
pub type Outcome<T> = Result<T, &'static str>;

/// The start and the length.
pub fn clip(n: u64, length: u64, factor: u64, draw: Draw) -> Outcome<(u64, u64)> {
    if factor == 0 {
        return Err("ZeroFactor");
    }
    Ok(if n <= length { (0, n) } else { (draw(0, (n - length) / factor) * factor, length) })
}

pub fn runs_of(frames: &[u32]) -> Vec<(u32, u32)> {
    frames.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect()
}

pub fn words(names: &[&str], runs: &[(u32, u32)]) -> Outcome<Vec<(u64, u64)>> {
    let (mut words, mut open, mut end) = (Vec::new(), None::<(u64, u64)>, 0);
    for &(id, frames) in runs {
        let name = names.get(id as usize).ok_or("UnknownPhone")?;
        if frames == 0 {
            return Err("BadConfig");
        }
        let run = (end, end + u64::from(frames));
        end = run.1;
        let grown = open.map(|word| (word.0, run.1));
        if "SIL sil sp SIL_S sil_S SIL_s SIL_m SIL_l".split(' ').any(|pause| pause == *name) {
            continue;
        } else if name.ends_with("_B") {
            words.extend(open.replace(run));
        } else if name.ends_with("_I") {
            open = grown.or(Some(run));
        } else if name.ends_with("_E") {
            words.push(grown.unwrap_or(run));
            open = None;
        } else if name.ends_with("_S") {
            words.extend(open.take());
            words.push(run);
        } else if open.is_some() {
            open = grown;
        } else {
            words.push(run);
        }
    }
    words.extend(open);
    Ok(words)
}

pub fn choose(words: &[(u64, u64)], [min, max, take_all]: [u64; 3], draw: Draw) -> Option<(u64, u64)> {
    let total = words.len() as u64;
    if total <= take_all {
        return Some((words.first()?.0, words.last()?.1));
    }
    let count = draw(min.min(total), max.min(total));
    let first = draw(0, total - count);
    Some((words[first as usize].0, words[(first + count - 1) as usize].1))
}

/// Whether each token is masked.
pub fn codec(
    frames: u64,
    codebooks: u64,
    masks: u64,
    width: [u64; 2],
    chance: [u64; 2],
    draw: Draw,
) -> Outcome<Vec<bool>> {
    if [width, chance].iter().any(|[above, below]| *below == 0 || above > below)
        || codebooks == 1 && chance[0] > 0
    {
        return Err("BadConfig");
    } else if codebooks == 0 {
        return Err("ZeroCodebooks");
    } else if frames == 0 {
        return Ok(Vec::new());
    }
    let mut spans = Vec::new();
    for _ in 0..masks {
        let width = draw(0, frames * width[0] / width[1]);
        let start = draw(0, frames - width);
        spans.push(start..start + width);
    }
    let codebook = (chance[0] > 0 && draw(0, chance[1] - 1) < chance[0]).then(|| draw(0, codebooks - 1));
    let masked =
        |i| spans.iter().any(|span| span.contains(&(i / codebooks))) || codebook == Some(i % codebooks);
    Ok((0..frames * codebooks).map(masked).collect())
}

/// Whether each frame is masked.
pub fn spans(
    frames: u64,
    fraction: [u64; 2],
    length: u64,
    min: u64,
    overlap: bool,
    draw: Draw,
) -> Outcome<Vec<bool>> {
    if length == 0 || fraction[1] == 0 || fraction[0] > fraction[1] {
        return Err("BadConfig");
    }
    let select = |mut wanted: u64, places: u64, draw: Draw| -> Vec<bool> {
        let mut take = |place| {
            wanted > 0 && draw(0, places - place - 1) < wanted && {
                wanted -= 1;
                true
            }
        };
        (0..places).map(&mut take).collect()
    };
    let target = (frames * fraction[0] + draw(0, fraction[1] - 1)) / fraction[1];
    if overlap {
        let places = (frames + 1).saturating_sub(length);
        let wanted = ((target + draw(0, length - 1)) / length).max(min).min(places);
        let starts = select(wanted, places, draw);
        let covered = |frame| (0..places).any(|at| starts[at as usize] && (at..at + length).contains(&frame));
        return Ok((0..frames).map(covered).collect());
    }
    let hidden = target.max(min * length).min(frames);
    let wanted = hidden.div_ceil(length);
    let short = draw(0, wanted.max(1) - 1);
    let mut widths =
        (0..wanted).map(|n| if n == short { length - (wanted * length - hidden) } else { length });
    let places = select(wanted, frames - hidden + wanted, draw).into_iter();
    Ok(places.flat_map(|span| vec![span; if span { widths.next().unwrap() as usize } else { 1 }]).collect())
}
