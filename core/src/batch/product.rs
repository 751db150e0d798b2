//! Walks a product of groups one factor at a time, each on its own digit of the tokens.

use fearless_simd::{Level, dispatch};

use super::walk::{Stepper, TableWalker, Walked, Walker};
use super::{LANES, Lanes, TILE, Table, Tile};
use crate::Error;
use crate::automata::{Cyclic, Factor, Group, Permutation, PermutationGroup};

/// Labels rows of tokens by a [`Table::Product`]. Each row comes with room for its labels.
///
/// # Panics
///
/// May panic if a token is not an element of the group.
pub fn multiply(
    level: Level,
    factors: &[Factor],
    tables: &[&[u16]],
    rows: &mut [(&[i64], &mut [i64])],
) -> Result<(), Error> {
    let (mut walker, mut tile) = (ProductWalker::new(factors, tables)?, Tile::EMPTY);
    for block in rows.chunks_mut(LANES) {
        let lanes = if block.len() == 1 { 1 } else { LANES };
        let longest = block.iter().fold(0, |longest, (tokens, _)| tokens.len().max(longest));
        walker.restart();
        for start in (0..longest).step_by(TILE / lanes) {
            (tile.lanes, tile.places) = (lanes, (longest - start).min(TILE / lanes));
            // The lanes of shorter rows go on with the tokens that the last walk left.
            for (lane, (tokens, _)) in block.iter().enumerate() {
                for (codes, &token) in tile.codes().chunks_exact_mut(lanes).zip(tokens.iter().skip(start)) {
                    codes[lane] = token as u32;
                }
            }
            walker.walk(level, &mut tile);
            for (lane, (tokens, labels)) in block.iter_mut().enumerate() {
                let labels = labels.get_mut(..tokens.len()).ok_or(Error::Capacity)?;
                for (walked, label) in tile.second.chunks_exact(lanes).zip(labels.iter_mut().skip(start)) {
                    *label = walked[lane].into();
                }
            }
        }
    }
    Ok(())
}

pub(super) struct ProductWalker<'a> {
    /// From the last factor, which is the lowest digit, to the first.
    parts: heapless::Vec<(u32, Part<'a>), { Group::MAX_FACTORS }>,
}

/// A factor and its states.
enum Part<'a> {
    Residues(Cyclic, Lanes),
    Permutations(PermutationGroup, [Permutation; LANES]),
    Tabled(TableWalker<'a>),
}

impl<'a> ProductWalker<'a> {
    pub fn new(factors: &[Factor], tables: &[&'a [u16]]) -> Result<Self, Error> {
        let mut parts = heapless::Vec::new();
        for (&factor, &next) in factors.iter().zip(tables).rev() {
            let (order, identities) = (factor.order()?, [Permutation::IDENTITY; LANES]);
            let part = match factor {
                _ if !next.is_empty() => {
                    Part::Tabled(TableWalker::new(Table::Direct { next, outcomes: order }))
                }
                Factor::Cyclic(n) => Part::Residues(Cyclic::new(n, n)?, [0; LANES]),
                Factor::Symmetric(n) => Part::Permutations(PermutationGroup::symmetric(n, n)?, identities),
                Factor::Alternating(n) => Part::Permutations(PermutationGroup::alternating(n)?, identities),
            };
            parts.push((order, part)).map_err(|_| Error::Capacity)?;
        }
        Ok(Self { parts })
    }
}

impl Walker for ProductWalker<'_> {
    fn restart(&mut self) {
        for (_, part) in &mut self.parts {
            match part {
                Part::Residues(_, states) => *states = [0; LANES],
                Part::Permutations(_, states) => *states = [Permutation::IDENTITY; LANES],
                Part::Tabled(walker) => walker.restart(),
            }
        }
    }

    fn walk(&mut self, level: Level, tile: &mut Tile) -> Walked<'_> {
        let used = tile.codes().len();
        let (mut tokens, mut higher, mut labels) = ([0; TILE], [0; TILE], [0; TILE]);
        let (tokens, higher, labels) = (&mut tokens[..used], &mut higher[..used], &mut labels[..used]);
        tokens.copy_from_slice(tile.codes());
        higher.copy_from_slice(tokens);
        let mut place_value = 1;
        for (order, part) in &mut self.parts {
            dispatch!(level, _ => split_digit(higher, *order, tile.codes()));
            let (digits, mask) = match part {
                Part::Residues(group, states) => {
                    Stepper::advance(&*group, states, true, level, tile);
                    (&tile.second[..], u32::MAX)
                }
                Part::Permutations(group, states) => {
                    Stepper::advance(&*group, states, true, level, tile);
                    (&tile.second[..], u32::MAX)
                }
                Part::Tabled(walker) => {
                    walker.walk(level, tile);
                    (&tile.first[..], u16::MAX.into())
                }
            };
            dispatch!(level, _ => add_digit(labels, digits, mask, place_value));
            place_value *= *order;
        }
        tile.codes().copy_from_slice(tokens);
        tile.second[..used].copy_from_slice(labels);
        Walked::Ids
    }
}

/// Takes the lowest digit off each number. Vectors cannot divide, and this product is exact below 2^31.
#[inline(always)]
fn split_digit(numbers: &mut [u32], base: u32, digits: &mut [u32]) {
    let shift = 31 + base.next_power_of_two().ilog2();
    let reciprocal = (1u64 << shift).div_ceil(base.into()) as u32;
    for (number, digit) in numbers.iter_mut().zip(digits) {
        let higher = ((u64::from(*number) * u64::from(reciprocal)) >> shift) as u32;
        (*number, *digit) = (higher, *number - higher * base);
    }
}

#[inline(always)]
fn add_digit(numbers: &mut [u32], digits: &[u32], mask: u32, place_value: u32) {
    for (number, digit) in numbers.iter_mut().zip(digits) {
        *number += (digit & mask) * place_value;
    }
}
