//! Accuracy by position and by length, beside the baseline.

use super::{COLOURS, INK, Svg, text};
use crate::insight::{Score, mean};

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 230.0;
const GAP: f64 = 80.0;
const GREY: &str = "#777777";
/// Longer series are averaged down to about this many points.
const MAX_POINTS: usize = 200;

struct Series {
    name: &'static str,
    colour: &'static str,
    /// Where, the value, and its weight.
    points: Vec<(f64, Option<f64>, f64)>,
}

/// Plots accuracy by position, and by length if there are several lengths.
pub fn plot_score(score: &Score) -> Svg {
    let by_position = |name, colour, shares: &[Option<f64>]| {
        let points = shares.iter().zip(&score.tokens_by_position).zip(0..);
        Series {
            name,
            colour,
            points: points.map(|((&share, &count), at)| (f64::from(at), share, count as f64)).collect(),
        }
    };
    let by_length = |name, colour, share: fn(&crate::insight::ByLength) -> Option<f64>| {
        let points = score.by_length.iter().map(|rows| (rows.length as f64, share(rows), rows.rows as f64));
        Series { name, colour, points: points.collect() }
    };
    let positions = [
        by_position("Baseline", GREY, &score.baseline_by_position),
        by_position("Token", COLOURS[0], &score.by_position),
    ];
    let lengths = [
        by_length("Baseline", GREY, |rows| rows.baseline),
        by_length("Whole sequence", COLOURS[2], |rows| Some(rows.sequence_accuracy)),
        by_length("Last token", COLOURS[1], |rows| Some(rows.last_token_accuracy)),
        by_length("Token", COLOURS[0], |rows| Some(rows.token_accuracy)),
    ];

    let (mut body, mut width, mut shown) = (panel("Position", &positions), WIDTH, &positions[..]);
    if score.by_length.len() > 1 {
        body += &format!("<g transform='translate({})'>\n{}</g>\n", WIDTH + GAP, panel("Length", &lengths));
        (width, shown) = (2.0 * WIDTH + GAP, &lengths[..]);
    }
    let entry_width = |series: &Series| 56.0 + 7.5 * series.name.len() as f64;
    let mut x = (width - shown.iter().map(entry_width).sum::<f64>() + 24.0) / 2.0;
    for series in shown.iter().rev() {
        body += &format!("<path d='M{x:.1} -28h24' {}/>\n", series.style());
        body += &text(x + 31.0, -28.0, "text-anchor='start'", series.name);
        x += entry_width(series);
    }
    Svg::new([-68.0, -48.0, width + 92.0, HEIGHT + 104.0], &body)
}

fn panel(axis: &str, all: &[Series]) -> String {
    let points = &all[0].points;
    let (first, last) = (points[0].0, points[points.len() - 1].0.max(points[0].0 + 1.0));
    let x_of = |at: f64| 8.0 + (WIDTH - 16.0) * (at - first) / (last - first);
    let y_of = |share: f64| HEIGHT * (1.0 - share);

    let mut body = String::new();
    for percent in (0..=100).step_by(20) {
        let y = y_of(f64::from(percent) / 100.0);
        body += &format!(
            "<path d='M0 {y:.1}H{WIDTH}' stroke='#e4e4e4'/>\n<path d='M0 {y:.1}h-4' stroke='{INK}'/>\n"
        );
        body += &text(-8.0, y, "text-anchor='end' font-size='13'", percent);
    }
    let steps = (0..10).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
    let step = steps.into_iter().find(|step| (last - first) / step <= 6.5).unwrap_or(last);
    for tick in ((first / step).ceil() as u64..=(last / step) as u64).map(|tick| tick as f64 * step) {
        body += &format!("<path d='M{:.1} {HEIGHT}v4' stroke='{INK}'/>\n", x_of(tick));
        body += &text(x_of(tick), HEIGHT + 16.0, "font-size='13'", tick);
    }
    body += &format!("<path d='M0 0V{HEIGHT}H{WIDTH}' fill='none' stroke='{INK}'/>\n");
    body += &text(WIDTH / 2.0, HEIGHT + 39.0, "", axis);
    body += &text(-HEIGHT / 2.0, -48.0, "transform='rotate(-90)'", "Accuracy (%)");

    for series in all {
        let groups = series.points.chunks(series.points.len().div_ceil(MAX_POINTS));
        let averaged = groups.filter_map(|group| {
            let share = mean(group.iter().map(|&(_, share, weight)| (share, weight)))?;
            Some((x_of((group[0].0 + group[group.len() - 1].0) / 2.0), y_of(share)))
        });
        let points: Vec<_> = averaged.collect();
        let path: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        body += &format!("<polyline points='{}' {}/>\n", path.join(" "), series.style());
        if points.len() <= 24 && series.colour != GREY {
            body.extend(points.iter().map(|(x, y)| {
                format!("<circle cx='{x:.1}' cy='{y:.1}' r='2.8' fill='{}'/>\n", series.colour)
            }));
        }
    }
    body
}

impl Series {
    fn style(&self) -> String {
        let line = if self.colour == GREY {
            "stroke-width='1.5' stroke-dasharray='5 4'"
        } else {
            "stroke-width='2'"
        };
        format!("fill='none' stroke='{}' stroke-linejoin='round' {line}", self.colour)
    }
}
