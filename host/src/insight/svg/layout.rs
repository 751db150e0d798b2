//! Places the nodes of a small graph, so that distances on the page follow distances in the graph.

use std::f64::consts::TAU;
use std::ops::{Add, Mul, Sub};

use seqmill_core::random::{Address, Purpose, below};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point(pub f64, pub f64);

impl Point {
    pub fn at_angle(angle: f64) -> Self {
        Self(angle.cos(), angle.sin())
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-9))
    }

    /// A quarter turn to the left, on a page whose y runs down.
    pub fn normal(self) -> Self {
        Self(self.1, -self.0)
    }

    pub fn dot(self, other: Self) -> f64 {
        self.0 * other.0 + self.1 * other.1
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}

impl std::fmt::Display for Point {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:.1} {:.1}", self.0, self.1)
    }
}

/// A place for each node of a connected graph. The nearest two are 1 apart, and node 0 is on the left.
pub(super) fn arrange(count: usize, edges: &[(usize, usize)]) -> Vec<Point> {
    let distances = distances(count, edges);
    let end = (0..count).max_by(|&a, &b| distances[0][a].total_cmp(&distances[0][b])).unwrap_or(0);
    let line = distances[end].iter().map(|&distance| Point(distance, 0.0));
    let starts = (0..40).map(|attempt| {
        let mut stream = Address::new(Purpose::Tokens, 0, attempt).stream();
        let mut coordinate = || f64::from(below(&mut stream, 1000)) / 300.0;
        (0..count).map(|_| Point(coordinate(), coordinate())).collect()
    });
    let relaxed = starts.chain([line.collect()]).map(|start| relaxed(&distances, start));
    let framed = (0..edges.len()).filter_map(|edge| framed(count, edges, edge));
    let tries = relaxed.chain(framed).map(|points| {
        // So many edges are a tangle anywhere, and a ring at least keeps them off the nodes.
        let points = if edges.len() >= 3 * count { on_a_ring(&points) } else { points };
        let nearest =
            pairs(count).map(|(a, b)| (points[a] - points[b]).length()).fold(f64::INFINITY, f64::min);
        let points: Vec<_> = points.iter().map(|&point| point * (1.0 / nearest.clamp(1e-6, 1e6))).collect();
        (if nearest < 1e-6 { f64::INFINITY } else { clutter(&points, edges, &distances) }, points)
    });
    upright(tries.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec::new(), |(_, points)| points), edges)
}

fn distances(count: usize, edges: &[(usize, usize)]) -> Vec<Vec<f64>> {
    let mut distances = vec![vec![f64::INFINITY; count]; count];
    for &(a, b) in edges {
        (distances[a][b], distances[b][a]) = (1.0, 1.0);
    }
    for via in 0..count {
        distances[via][via] = 0.0;
        for (a, b) in pairs(count) {
            let shortest = distances[a][b].min(distances[a][via] + distances[via][b]);
            (distances[a][b], distances[b][a]) = (shortest, shortest);
        }
    }
    distances
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..count).flat_map(|a| (0..a).map(move |b| (a, b)))
}

fn on_a_ring(points: &[Point]) -> Vec<Point> {
    let centre =
        points.iter().fold(Point::default(), |sum, &point| sum + point) * (1.0 / points.len() as f64);
    let angles: Vec<_> = points.iter().map(|&point| (point - centre).1.atan2((point - centre).0)).collect();
    let place = |angle: &f64| angles.iter().filter(|other| *other < angle).count() as f64;
    angles.iter().map(|angle| Point::at_angle(TAU * place(angle) / points.len() as f64)).collect()
}

/// Tutte's drawing: the shortest cycle through an edge is the frame, and every other node lies
/// amid its neighbours. It shows a cube as one square within another.
fn framed(count: usize, edges: &[(usize, usize)], edge: usize) -> Option<Vec<Point>> {
    let (first, last) = edges[edge];
    let detour = distances(count, &[&edges[..edge], &edges[edge + 1..]].concat());
    let neighbours = |node: usize| {
        let detour = &detour;
        (0..count).filter(move |&other| detour[node][other] == 1.0)
    };
    let nearer = |&node: &usize| neighbours(node).find(|&next| detour[next][last] < detour[node][last]);
    let frame: Vec<_> = std::iter::successors(Some(first), nearer).collect();
    let mut points = vec![Point::default(); count];
    for (place, &node) in frame.iter().enumerate() {
        points[node] = Point::at_angle(TAU * place as f64 / frame.len() as f64);
    }
    let inner = (0..count).filter(|node| !frame.contains(node));
    for node in inner.clone().cycle().take(100 * count) {
        let sum = neighbours(node).fold(Point::default(), |sum, other| sum + points[other]);
        points[node] = sum * (1.0 / neighbours(node).count().max(1) as f64);
    }
    // The inside comes out cramped, so it is drawn out towards the frame.
    inner.for_each(|node| points[node] = points[node] * points[node].length().max(1e-9).powf(-0.25));
    (frame.len() > 2).then_some(points)
}

/// Stress majorisation, in which nodes that come close also push each other away.
fn relaxed(distances: &[Vec<f64>], mut points: Vec<Point>) -> Vec<Point> {
    for _ in 0..600 {
        for (node, distances) in distances.iter().enumerate().filter(|_| distances.len() > 1) {
            let (mut sum, mut weights) = (Point::default(), 0.0);
            for (other, &distance) in distances.iter().enumerate().filter(|&(other, _)| other != node) {
                let away = points[node] - points[other];
                let crowding = 6.0 * (1.0 - away.length()).max(0.0);
                for (wanted, weight) in [(distance, distance.powi(-2)), (1.0, crowding)] {
                    (sum, weights) =
                        (sum + (points[other] + away.unit() * wanted) * weight, weights + weight);
                }
            }
            points[node] = sum * (1.0 / weights);
        }
    }
    points
}

/// Crossings, edges that graze a node, stress, and size.
fn clutter(points: &[Point], edges: &[(usize, usize)], distances: &[Vec<f64>]) -> f64 {
    let side =
        |(a, b): (usize, usize), node: usize| (points[b] - points[a]).normal().dot(points[node] - points[a]);
    let parts = |line, (a, b)| side(line, a) * side(line, b) < -1e-9;
    let crossings =
        pairs(edges.len()).filter(|&(a, b)| parts(edges[a], edges[b]) && parts(edges[b], edges[a])).count();
    let grazes = |&(a, b): &(usize, usize)| {
        let between = move |&node: &usize| (points[node] - points[a]).dot(points[node] - points[b]) < 0.0;
        (0..points.len())
            .filter(between)
            .filter(move |&node| side((a, b), node).abs() < 0.2 * (points[b] - points[a]).length())
    };
    let stretches = pairs(points.len()).map(|(a, b)| (points[a] - points[b]).length() / distances[a][b]);
    let scale = stretches.clone().sum::<f64>() / stretches.clone().count().max(1) as f64;
    let stress: f64 = stretches.map(|stretch| (stretch / scale - 1.0).powi(2)).sum();
    2.0 * (crossings + 2 * edges.iter().flat_map(grazes).count()) as f64 + 0.5 * stress + 2.0 * scale.max(1.0)
}

/// Turns the picture to lie flat along one of its edges.
fn upright(points: Vec<Point>, edges: &[(usize, usize)]) -> Vec<Point> {
    let directions =
        edges.iter().flat_map(|&(a, b)| [points[b] - points[a], points[a] - points[b]]).map(Point::unit);
    let turned = directions
        .map(|along| points.iter().map(|point| Point(point.dot(along), point.dot(along.normal()))).collect());
    let cost = |points: &Vec<Point>| {
        let height = pairs(points.len()).map(|(a, b)| (points[a].1 - points[b].1).abs()).fold(0.0, f64::max);
        height + 0.3 * points.iter().map(|point| points[0].0 - point.0).fold(0.0, f64::max)
    };
    turned.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(points)
}
