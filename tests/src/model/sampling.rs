//! Sample views, maps and balancing, the slow and obvious way. Errors are their names.

use std::collections::BTreeSet;

/// A class, a group and a weight.
pub type Sample = (u32, u32, f64);
/// Classes, each with its groups.
pub type Shape = Vec<(u32, Vec<u32>)>;

#[derive(Clone, Debug)]
pub struct Setup {
    pub classes: u32,
    pub raw: Vec<Sample>,
    pub replicate: bool,
    pub shapes: Option<Vec<Shape>>,
    pub map: Option<Vec<i32>>,
    pub with_replicas: bool,
}

/// All that can be seen of a view.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    pub samples: Vec<Sample>,
    /// The source and the variant.
    pub replicas: Vec<[u32; 2]>,
    pub sizes: [u32; 2],
    /// The index, the sparse id and the compact id.
    pub visits: Vec<[u32; 3]>,
    pub members: Vec<[u32; 3]>,
    pub normalized: Result<(f64, Vec<f64>), String>,
    pub uniform: (u32, Vec<f64>),
}

fn cell(samples: &[Sample], class: u32, group: u32) -> Vec<u32> {
    (0..).zip(samples).filter(|(_, s)| (s.0, s.1) == (class, group)).map(|(index, _)| index).collect()
}

pub fn view(setup: &Setup) -> Result<Seen, &'static str> {
    for &(class, _, weight) in &setup.raw {
        if class >= setup.classes {
            return Err("ClassOutOfRange");
        } else if !weight.is_finite() || weight < 0.0 {
            return Err("InvalidWeight");
        }
    }
    let groups: BTreeSet<u32> = setup.raw.iter().map(|sample| sample.1).collect();
    let classes: BTreeSet<u32> = setup.raw.iter().map(|sample| sample.0).collect();
    let (mut samples, mut replicas) = (setup.raw.clone(), Vec::new());
    for &group in groups.iter().filter(|_| setup.replicate) {
        for raw in classes.iter().map(|&class| cell(&setup.raw, class, group)).filter(|raw| !raw.is_empty()) {
            for position in raw.len()..2 * raw.len().max(13) {
                samples.push(setup.raw[raw[position % raw.len()] as usize]);
                replicas.push([raw[position % raw.len()], position as u32 % 13]);
            }
        }
    }
    let ids = setup.shapes.as_ref().map_or(setup.classes, |shapes| shapes.len() as u32);
    let map = setup.map.clone().unwrap_or_else(|| (0..ids as i32).collect());
    if map.len() < ids as usize {
        return Err("MapTooShort");
    }
    let visible = if setup.with_replicas { &samples } else { &setup.raw };
    let mut visits = Vec::new();
    if setup.shapes.is_none() && setup.map.is_none() {
        visits = (0..).zip(visible).map(|(index, sample)| [index, sample.0, sample.0]).collect();
    } else {
        let by_class = || (0..ids).map(|class| vec![(class, groups.iter().copied().collect())]).collect();
        for (id, shape) in (0..).zip(setup.shapes.clone().unwrap_or_else(by_class)) {
            let Ok(compact) = u32::try_from(map[id as usize]) else { continue };
            for (class, groups) in shape {
                visits.extend(
                    groups.iter().flat_map(|&g| cell(visible, class, g)).map(|index| [index, id, compact]),
                );
            }
        }
    }
    let mut met = BTreeSet::new();
    let members: Vec<[u32; 3]> = visits.iter().copied().filter(|visit| met.insert(visit[0])).collect();
    let reweigh = |new: &dyn Fn(f64) -> f64| -> Vec<f64> {
        (0..).zip(&samples).map(|(index, s)| if met.contains(&index) { new(s.2) } else { s.2 }).collect()
    };
    let weights = || members.iter().map(|member| samples[member[0] as usize].2);
    let total: f64 = weights().sum();
    let normalized = match total {
        0.0 => Err("ZeroTotalWeight".into()),
        f64::INFINITY => Err("WeightOverflow".into()),
        _ => Ok((weights().fold(f64::MAX, f64::min) / total, reweigh(&|weight| weight / total))),
    };
    let uniform = (members.len() as u32, reweigh(&|_| 1.0 / members.len() as f64));
    let sizes = [map.len() as u32, map.iter().max().map_or(0, |most| most + 1) as u32];
    Ok(Seen { samples, replicas, sizes, visits, members, normalized, uniform })
}

/// The compact id of each sparse id. In `merges`, -1 is none.
pub fn map(size: u32, keep: &[u32], merges: &[[i32; 2]]) -> Vec<i32> {
    let kept: Vec<u32> = (0..size).filter(|id| keep.contains(id)).collect();
    let mut colours: Vec<i32> = (0..kept.len() as i32).collect();
    for merge in merges {
        let [a, b] = merge.map(|number| if number < 0 { -1 } else { colours[number as usize] });
        colours.iter_mut().filter(|colour| **colour == a.max(b)).for_each(|colour| *colour = a.min(b));
    }
    let left: BTreeSet<i32> = colours.iter().copied().filter(|&colour| colour >= 0).collect();
    let compact = |id| {
        let colour = colours[kept.iter().position(|&other| other == id)?];
        left.iter().position(|&other| other == colour)
    };
    (0..size).map(|id| compact(id).map_or(-1, |compact| compact as i32)).collect()
}

/// The balanced weight of each sample.
pub fn balance(samples: &[Sample], temperature: f64, groups: bool) -> Vec<f64> {
    let cells: BTreeSet<_> =
        samples.iter().filter(|s| s.2 > 0.0).map(|s| (s.0, s.1 * u32::from(groups))).collect();
    let classes: BTreeSet<u32> = cells.iter().map(|cell| cell.0).collect();
    let mass = |class, group: Option<u32>| -> f64 {
        let inside = |s: &&Sample| s.0 == class && (!groups || group.is_none_or(|group| group == s.1));
        samples.iter().filter(inside).map(|s| s.2).sum()
    };
    let heat = |class, group| mass(class, group).powf(1.0 / temperature);
    let weight = |&(class, group, weight): &Sample| {
        let all: f64 = classes.iter().map(|&other| heat(other, None)).sum();
        let within: f64 =
            cells.iter().filter(|cell| cell.0 == class).map(|cell| heat(class, Some(cell.1))).sum();
        heat(class, None) / all * heat(class, Some(group)) / within * weight / mass(class, Some(group))
    };
    samples.iter().map(|sample| if sample.2 > 0.0 { weight(sample) } else { 0.0 }).collect()
}
