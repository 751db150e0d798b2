/// Asserts that `counts` could come from `probabilities`, by a chi-square test at p = 10^-6.
///
/// Impossible cells must be empty. Cells that expect fewer than 5 are merged.
#[track_caller]
pub fn assert_follows(counts: &[u64], probabilities: &[f64], what: &str) {
    assert_eq!(counts.len(), probabilities.len(), "{what}");
    assert!((probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-6, "{what}: not a distribution");
    let total = counts.iter().sum::<u64>() as f64;
    assert!(total >= 10.0, "{what}: too few samples");

    let mut cells: Vec<(f64, f64)> = Vec::new();
    for (cell, (&count, &probability)) in counts.iter().zip(probabilities).enumerate() {
        assert!(probability > 0.0 || count == 0, "{what}: impossible cell {cell} was drawn");
        match cells.last_mut() {
            Some(last) if last.1 < 5.0 => *last = (last.0 + count as f64, last.1 + probability * total),
            _ => cells.push((count as f64, probability * total)),
        }
    }
    if let [.., before, last] = &mut cells[..]
        && last.1 < 5.0
    {
        *before = (before.0 + last.0, before.1 + last.1);
        cells.pop();
    }
    if cells.len() == 1 {
        return;
    }

    let statistic: f64 = cells.iter().map(|(seen, expected)| (seen - expected).powi(2) / expected).sum();
    // Wilson and Hilferty's approximation of the quantile; 4.753 is the normal one.
    let freedom = (cells.len() - 1) as f64;
    let variance = 2.0 / (9.0 * freedom);
    let limit = freedom * (1.0 - variance + 4.753 * variance.sqrt()).powi(3);
    assert!(statistic < limit, "{what}: chi-square {statistic:.1} is above {limit:.1}");
}
