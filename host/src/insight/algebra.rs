//! The transition monoid: all maps from states to states that strings of tokens make.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::tasks::tables::{Graph, NO_MOVE};

/// The most elements times states. It holds S7, in 50 MiB.
const MAX_CELLS: usize = 1 << 25;
const MAX_ELEMENTS: usize = 1 << 18;
/// The most products times states, which take about a second.
const MAX_WORK: usize = 1 << 28;

type Map = Rc<[u16]>;

#[derive(Default)]
pub(super) struct Algebra {
    pub monoid_size: Option<u64>,
    pub is_group: Option<bool>,
    pub is_aperiodic: Option<bool>,
    pub is_solvable: Option<bool>,
}

impl Algebra {
    pub fn of(graph: &Graph) -> Self {
        let states = graph.labels.len();
        let column = |token| graph.next.iter().skip(token).step_by(graph.n_tokens).copied();
        let tokens: Vec<_> =
            (0..graph.n_tokens).filter(|&token| column(token).any(|next| next != NO_MOVE)).collect();
        let permutes = |&token: &usize| {
            let mut reached = vec![false; states];
            column(token)
                .all(|next| reached.get_mut(next as usize).is_some_and(|seen| !std::mem::replace(seen, true)))
        };
        let is_group = tokens.iter().all(permutes);
        let known = Self {
            is_group: Some(is_group),
            is_aperiodic: is_group.then_some(states == 1),
            ..Self::default()
        };

        // Moves that are not allowed lead to one more state, which is never left.
        let Ok(sink) = u16::try_from(states) else { return known };
        let maps = tokens
            .iter()
            .map(|&token| column(token).map(|next| next.min(sink.into()) as u16).chain([sink]).collect());
        let Some(monoid) = Closure::of(states + 1, maps) else { return known };
        let groups = monoid.subgroups();
        Self {
            monoid_size: Some(monoid.elements.len() as u64),
            is_aperiodic: Some(groups.iter().all(|group| group.len() == 1)),
            is_solvable: groups
                .into_iter()
                .try_fold(true, |so_far, group| Some(so_far && is_solvable(group)?)),
            ..known
        }
    }
}

/// The products of some generators, the empty product included.
struct Closure {
    generators: Vec<Map>,
    elements: Vec<Map>,
    known: HashSet<Map>,
    work: usize,
}

impl Closure {
    /// None past the limits.
    fn of(states: usize, generators: impl IntoIterator<Item = Map>) -> Option<Self> {
        let identity: Map = (0..states).map(|state| state as u16).collect();
        let known = HashSet::from_iter([identity.clone()]);
        let mut closure = Self { generators: Vec::new(), elements: vec![identity], known, work: 0 };
        generators.into_iter().try_for_each(|generator| closure.add(generator))?;
        Some(closure)
    }

    /// A generator that the others already make costs nothing.
    fn add(&mut self, generator: Map) -> Option<()> {
        if self.known.contains(&generator) {
            return Some(());
        }
        let (old, states, mut product) = (self.elements.len(), generator.len(), Vec::new());
        self.generators.push(generator);
        let mut done = 0;
        while let Some(element) = self.elements.get(done).cloned() {
            let untried = if done < old { self.generators.len() - 1 } else { 0 };
            for generator in &self.generators[untried..] {
                product.clear();
                product.extend(then(&element, generator));
                if !self.known.contains(&product[..]) {
                    self.elements.push(product[..].into());
                    self.known.extend(self.elements.last().cloned());
                }
                self.work += states + 16;
                if self.work > MAX_WORK || self.elements.len() > MAX_ELEMENTS.min(MAX_CELLS / states) {
                    return None;
                }
            }
            done += 1;
        }
        Some(())
    }

    /// The maximal subgroups. An element lies in one if it permutes its own image, and those with the
    /// same image act on it as one group.
    fn subgroups(&self) -> Vec<HashSet<Map>> {
        let mut groups = HashMap::<Vec<u16>, HashSet<Map>>::default();
        let mut places = vec![None; self.elements[0].len()];
        for element in &self.elements {
            places.fill(None);
            element.iter().for_each(|&state| places[usize::from(state)] = Some(0));
            let image: Vec<_> = (0..places.len())
                .filter(|&state| places[state].is_some())
                .map(|state| state as u16)
                .collect();
            image
                .iter()
                .zip(0..=u16::MAX)
                .for_each(|(&state, place)| places[usize::from(state)] = Some(place));
            let action: Option<Map> =
                then(&image, element).map(|state| places[usize::from(state)].take()).collect();
            if let Some(action) = action {
                groups.entry(image).or_default().insert(action);
            }
        }
        groups.into_values().collect()
    }
}

fn then<'a>(first: &'a [u16], second: &'a [u16]) -> impl Iterator<Item = u16> {
    first.iter().map(|&state| second[usize::from(state)])
}

/// Whether taking commutators again and again ends in the trivial group.
fn is_solvable(elements: HashSet<Map>) -> Option<bool> {
    // A5, with 60 elements, is the smallest group that is not solvable.
    if elements.len() < 60 {
        return Some(true);
    }
    let mut elements = Vec::from_iter(elements);
    elements.sort_unstable();
    let states = elements[0].len();
    let mut group = Closure::of(states, elements)?;
    while group.elements.len() >= 60 {
        // The commutators of the generators, and their conjugates, generate the derived subgroup.
        let pairs = group.generators.iter().flat_map(|a| group.generators.iter().map(move |b| (a, b)));
        let mut derived =
            Closure::of(states, pairs.map(|(a, b)| then(&inverse(a), &conjugate(a, b)).collect()))?;
        let mut done = 0;
        while let Some(generator) = derived.generators.get(done).cloned() {
            group.generators.iter().try_for_each(|by| derived.add(conjugate(&generator, by)))?;
            done += 1;
        }
        if derived.elements.len() == group.elements.len() {
            return Some(false);
        }
        group = derived;
    }
    Some(true)
}

fn inverse(permutation: &[u16]) -> Vec<u16> {
    let mut inverse = vec![0; permutation.len()];
    permutation.iter().zip(0..=u16::MAX).for_each(|(&image, state)| inverse[usize::from(image)] = state);
    inverse
}

fn conjugate(permutation: &[u16], by: &[u16]) -> Map {
    then(&inverse(by), permutation).map(|state| by[usize::from(state)]).collect()
}
