//! A state diagram.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};

use seqmill_core::automata::IGNORED;

use super::layout::{Point, arrange};
use super::{COLOURS, INK, Svg, text};
use crate::error::bail;
use crate::tasks::tables::NO_MOVE;
use crate::{Result, Task};

const MAX_STATES: usize = 32;
const MAX_ARROWS: usize = 128;
const RADIUS: f64 = 18.0;
const HEAD: f64 = 9.0;

/// The control points of a cubic curve.
type Curve = [Point; 4];

/// Draws the states of a small task, with an arrow for each move.
///
/// A state shows its label. Where the labels are only 0 and 1 and do not tell the states apart, it
/// shows a number instead, and has a double circle for label 1.
pub fn draw_automaton(task: &Task) -> Result<Svg> {
    let graph = task.machine.graph(1 << 16).filter(|graph| graph.labels.len() <= MAX_STATES);
    let Some(graph) = graph else {
        bail!("the automaton is too large to draw; the limit is {MAX_STATES} states")
    };
    let mut arrows = BTreeMap::<_, Vec<_>>::new();
    for (entry, &target) in graph.next.iter().enumerate().filter(|(_, target)| **target != NO_MOVE) {
        arrows.entry((entry / graph.n_tokens, target as usize)).or_default().push(entry % graph.n_tokens);
    }
    if arrows.len() > MAX_ARROWS {
        bail!("the automaton is too large to draw; the limit is {MAX_ARROWS} arrows");
    }
    let is_first_of_pair = |&(a, b): &(usize, usize)| a < b || a > b && !arrows.contains_key(&(b, a));
    let edges: Vec<_> = arrows.keys().copied().filter(is_first_of_pair).collect();
    let mut page = Page::new(arrange(graph.labels.len(), &edges), edges.len());

    // Moves first, then loops and the start in the room that is left, then all labels.
    let (loops, moves): (Vec<_>, Vec<_>) = arrows.iter().partition(|((from, to), _)| from == to);
    let mut curves: Vec<_> = moves
        .iter()
        .map(|&(&(from, to), _)| page.connect(from, to, arrows.contains_key(&(to, from))))
        .collect();
    page.start();
    curves.extend(loops.iter().map(|&(&(state, _), _)| page.circle_back(state)));
    for (curve, (_, tokens)) in curves.iter().zip(moves.iter().chain(&loops)) {
        let colour =
            if tokens.len() == 1 && graph.n_tokens <= COLOURS.len() { COLOURS[tokens[0]] } else { INK };
        page.arrow(curve, colour);
        page.caption(curve, &listed(tokens), colour);
    }

    let accepting = graph.labels.len() > 2 && graph.labels.iter().all(|&label| label <= 1);
    for (state, &label) in graph.labels.iter().enumerate() {
        let name = match label {
            _ if accepting => {
                format!("<tspan font-style='italic'>q</tspan><tspan font-size='11' dy='4'>{state}</tspan>")
            }
            IGNORED => "–".into(),
            _ => label.to_string(),
        };
        page.state(state, &name, accepting && label == 1);
    }
    Ok(page.finish())
}

/// Tokens as `0, 2–5`.
fn listed(tokens: &[usize]) -> String {
    let runs = tokens.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("{first}–{last}"),
        _ => run.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
    });
    let runs: Vec<_> = runs.collect();
    if runs.len() > 4 { runs[..3].join(", ") + ", …" } else { runs.join(", ") }
}

struct Page {
    states: Vec<Point>,
    /// Points on everything drawn so far, for the rest to keep away from.
    ink: Vec<Point>,
    body: String,
}

impl Page {
    fn new(places: Vec<Point>, edges: usize) -> Self {
        let scale = 55.0 + 35.0 * (edges as f64 / places.len() as f64).clamp(1.0, 1.6);
        let states: Vec<_> = places.into_iter().map(|place| place * scale).collect();
        let rims = states
            .iter()
            .flat_map(|&state| angles(16).map(move |angle| state + Point::at_angle(angle) * RADIUS));
        Self { ink: rims.collect(), states, body: String::new() }
    }

    fn room_at(&self, point: Point) -> f64 {
        self.ink.iter().map(|&ink| (ink - point).length()).fold(f64::INFINITY, f64::min)
    }

    fn claim(&mut self, curve: Curve) -> Curve {
        self.ink.extend((0..=40).map(|step| along(&curve, f64::from(step) / 40.0)));
        curve
    }

    /// Bends as little as it can, and always if there is an arrow back.
    fn connect(&mut self, from: usize, to: usize, has_return: bool) -> Curve {
        let (start, end) = (self.states[from], self.states[to]);
        let bent = |bend: f64| {
            let middle = (start + end) * 0.5 + (end - start).unit().normal() * bend;
            let [start, end] = [start, end].map(|centre| centre + (middle - centre).unit() * RADIUS);
            [start, start + (middle - start) * (2.0 / 3.0), end + (middle - end) * (2.0 / 3.0), end]
        };
        let clears = |curve: &Curve| {
            let mut others = (0..self.states.len()).filter(|&state| state != from && state != to);
            others.all(|other| {
                (0..40).all(|step| {
                    (along(curve, f64::from(step) / 40.0) - self.states[other]).length() > RADIUS + 9.0
                })
            })
        };
        let bends: &[f64] = if has_return {
            &[20.0, 45.0, 70.0, 100.0]
        } else {
            &[0.0, 30.0, -30.0, 60.0, -60.0, 90.0, -90.0]
        };
        self.claim(bends.iter().map(|&bend| bent(bend)).find(clears).unwrap_or(bent(bends[0])))
    }

    /// The direction from a state that has the most room, with a slight liking for `preferred`.
    fn free_angle(&self, state: usize, preferred: f64) -> f64 {
        let merit = |angle: &f64| {
            let room = [30.0, 45.0, 62.0].map(|reach| {
                self.room_at(self.states[state] + Point::at_angle(*angle) * (RADIUS + reach - 12.0))
            });
            room.iter().sum::<f64>() + 12.0 * (angle - preferred).cos()
        };
        angles(8).max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap_or(preferred)
    }

    fn start(&mut self) {
        let direction = Point::at_angle(self.free_angle(0, PI));
        let curve =
            self.claim([30.0, 20.0, 10.0, 0.0].map(|reach| self.states[0] + direction * (RADIUS + reach)));
        self.arrow(&curve, INK);
    }

    fn circle_back(&mut self, state: usize) -> Curve {
        let (centre, angle) = (self.states[state], self.free_angle(state, -PI / 2.0));
        let points = [(-0.42, RADIUS), (-0.48, 64.0), (0.48, 64.0), (0.42, RADIUS)];
        self.claim(points.map(|(turn, reach)| centre + Point::at_angle(angle + turn) * reach))
    }

    fn arrow(&mut self, &[start, first, second, tip]: &Curve, colour: &str) {
        let back = (second - tip).unit();
        let (end, base, wing) = (tip + back * (HEAD - 2.0), tip + back * HEAD, back.normal() * 3.6);
        self.body += &format!(
            "<path d='M{start}C{first} {second} {end}' fill='none' stroke='{colour}' stroke-width='1.4'/>\n"
        );
        self.body += &format!("<path d='M{tip}L{} {end} {}z' fill='{colour}'/>\n", base + wing, base - wing);
    }

    /// Writes beside a curve, as near its middle as there is room.
    fn caption(&mut self, curve: &Curve, words: &str, colour: &str) {
        let half_width = 3.3 * (words.chars().count() - 1) as f64;
        let ends = |place: Point| [-1.0, 0.0, 1.0].map(|side| place + Point(side * half_width, 0.0));
        let places = [0.5, 0.42, 0.58, 0.33, 0.67, 0.25, 0.75, 0.16].into_iter().flat_map(|share: f64| {
            let normal = (along(curve, share + 0.01) - along(curve, share - 0.01)).unit().normal();
            [1.0, -1.0].map(|side| {
                let place = along(curve, share) + normal * (side * (10.0 + half_width * normal.0.abs()));
                let room = ends(place).map(|end| self.room_at(end)).into_iter().fold(9.8, f64::min);
                let crowd = self.ink.iter().filter(|&&ink| (ink - place).length() < 17.0).count();
                (room - 3.0 * (share - 0.5).abs() + 0.1 * side - 0.03 * crowd as f64, place)
            })
        });
        let place = places.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(curve[0], |(_, place)| place);
        self.ink.extend(
            ends(place)
                .into_iter()
                .flat_map(|end| angles(6).map(move |angle| end + Point::at_angle(angle) * 6.0)),
        );
        self.body += &text(place.0, place.1, &format!("fill='{colour}'"), words);
    }

    fn state(&mut self, state: usize, name: &str, double: bool) {
        let Point(x, y) = self.states[state];
        for radius in [RADIUS, RADIUS - 3.5].into_iter().take(1 + usize::from(double)) {
            self.body += &format!(
                "<circle cx='{x:.1}' cy='{y:.1}' r='{radius}' fill='#f5f5f5' stroke='{INK}' stroke-width='1.3'/>\n"
            );
        }
        let size = if name.starts_with('<') { 15 } else { (56 / name.chars().count()).min(15) };
        self.body += &text(x, y, &format!("font-size='{size}'"), name);
    }

    fn finish(self) -> Svg {
        let corner = |pick: fn(f64, f64) -> f64| {
            self.ink.iter().fold(self.ink[0], |a, b| Point(pick(a.0, b.0), pick(a.1, b.1)))
        };
        let (low, high) = (corner(f64::min) - Point(12.0, 12.0), corner(f64::max) + Point(12.0, 12.0));
        Svg::new([low.0, low.1, high.0 - low.0, high.1 - low.1], &self.body)
    }
}

fn angles(count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |step| TAU * f64::from(step) / f64::from(count))
}

fn along(&[a, b, c, d]: &Curve, share: f64) -> Point {
    let rest = 1.0 - share;
    a * rest.powi(3) + b * (3.0 * rest * rest * share) + c * (3.0 * rest * share * share) + d * share.powi(3)
}
