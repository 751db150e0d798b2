//! The third stage: from a tile to the rows.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x32, u8x32, u32x16};

use super::walk::Walked;
use super::{LANES, Lanes, Rows, Run, Runs, Tile};
use crate::automata::{Element, IGNORED};

/// Up to this width, writing whole rows and padding over them costs less than the branches it spares.
pub(super) const SHORT: u32 = 64;

/// Copies a tile into the rows. `least` is how much of each row to write, whatever its length.
pub(super) fn emit<T: Element>(
    level: Level,
    walked: Walked,
    tile: &mut Tile,
    rows: &mut Rows<T>,
    least: u32,
) {
    match walked {
        Walked::Ids => {
            transpose(level, &mut tile.first, tile.lanes, tile.places);
            transpose(level, &mut tile.second, tile.lanes, tile.places);
            dispatch!(level, _ => copy_ids(tile, rows, least, |token, label| (token, label)));
        }
        Walked::Packed { label_bits, next_bits } => {
            transpose(level, &mut tile.first, tile.lanes, tile.places);
            let ignored = (1 << label_bits) - 1;
            dispatch!(level, _ => copy_ids(tile, rows, least, |entry, _| {
                let label = entry >> next_bits & ignored;
                (entry >> (next_bits + label_bits), if label == ignored { IGNORED } else { label })
            }));
        }
        Walked::Bits => dispatch!(level, simd => copy_bits(simd, tile, rows, least)),
        Walked::Runs(Runs::Eight(runs)) => dispatch!(level, _ => copy_runs(runs, tile, rows, least)),
        Walked::Runs(Runs::Four(runs)) => dispatch!(level, _ => copy_runs(runs, tile, rows, least)),
        Walked::Runs(Runs::Two(runs)) => dispatch!(level, _ => copy_runs(runs, tile, rows, least)),
        Walked::Runs(Runs::One(runs)) => dispatch!(level, _ => copy_runs(runs, tile, rows, least)),
    }
}

/// Turns each square of sixteen places and lanes, so that a vector holds sixteen places of one lane.
fn transpose(level: Level, plane: &mut [u32], lanes: usize, places: usize) {
    if lanes > 1 {
        dispatch!(level, simd => transpose_squares(simd, plane, places));
    }
}

#[inline(always)]
fn transpose_squares<S: Simd>(simd: S, plane: &mut [u32], places: usize) {
    let squares: &mut [[Lanes; LANES]] = plane.as_chunks_mut().0.as_chunks_mut().0;
    for square in &mut squares[..places.div_ceil(LANES)] {
        // Four rounds of interleaving transpose it. Two at a time need few registers.
        for _ in 0..2 {
            let before = *square;
            for (row, after) in square.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let (a, b) = u32x16::load_array(simd, before[row]).interleave(before[row + 8]);
                let (c, d) = u32x16::load_array(simd, before[row + 4]).interleave(before[row + 12]);
                let ((a, c), (b, d)) = (a.interleave(c), b.interleave(d));
                *after = [*a, *c, *b, *d];
            }
        }
    }
}

#[inline(always)]
fn copy_ids<T: Element>(
    tile: &Tile,
    rows: &mut Rows<T>,
    least: u32,
    unpack: impl Fn(u32, u32) -> (u32, u32),
) {
    let (first, second) = (tile.first.as_chunks::<LANES>().0, tile.second.as_chunks::<LANES>().0);
    copy::<T, LANES>(
        tile,
        tile.places,
        rows,
        least,
        #[inline(always)]
        |number| {
            let (mut tokens, mut labels) = ([T::IGNORED; LANES], [T::IGNORED; LANES]);
            let (first, second) = (&first[number % second.len()], &second[number % second.len()]);
            for place in 0..LANES {
                let (token, label) = unpack(first[place], second[place]);
                (tokens[place], labels[place]) = (T::from_token(token), T::from_label(label));
            }
            (tokens, labels)
        },
    );
}

#[inline(always)]
fn copy_bits<S: Simd, T: Element>(simd: S, tile: &Tile, rows: &mut Rows<T>, least: u32) {
    copy::<T, 32>(
        tile,
        tile.places * 32,
        rows,
        least,
        #[inline(always)]
        |number| {
            let number = number % tile.second.len();
            (spread(simd, tile.first[number]), spread(simd, tile.second[number]))
        },
    );
}

#[inline(always)]
fn spread<S: Simd, T: Element>(simd: S, bits: u32) -> [T; 32] {
    let bytes =
        mask8x32::from_bitmask(simd, bits.into()).select(u8x32::splat(simd, 1), u8x32::splat(simd, 0));
    let mut wide = [T::IGNORED; 32];
    for place in 0..32 {
        wide[place] = T::from_token(bytes[place].into());
    }
    wide
}

#[inline(always)]
fn copy_runs<Id: Element, T: Element, const M: usize>(
    runs: &[Run<Id, M>],
    tile: &Tile,
    rows: &mut Rows<T>,
    least: u32,
) {
    copy::<T, M>(
        tile,
        tile.places * M,
        rows,
        least,
        #[inline(always)]
        |number| {
            let run = &runs[tile.first[number % tile.second.len()] as usize];
            let (mut tokens, mut labels) = ([T::IGNORED; M], [T::IGNORED; M]);
            for place in 0..M {
                let label = run.labels[place];
                tokens[place] = T::from_token(run.tokens[place].to_token());
                labels[place] =
                    if label == Id::IGNORED { T::IGNORED } else { T::from_token(label.to_token()) };
            }
            (tokens, labels)
        },
    );
}

/// Writes the `positions` that a tile covers in pieces of `M`. Piece `p` of lane `l` has the number `p * lanes + l`.
#[inline(always)]
fn copy<T: Element, const M: usize>(
    tile: &Tile,
    positions: usize,
    rows: &mut Rows<T>,
    least: u32,
    piece: impl Fn(usize) -> ([T; M], [T; M]),
) {
    let (lanes, pitch, mut start) = (tile.lanes, rows.pitch, tile.position as usize);
    let (all_tokens, all_labels) = (&mut *rows.tokens, &mut *rows.labels);
    // Short rows that touch are written in whole pieces. What spills over, the next row overwrites.
    let spilled = pitch.next_multiple_of(M);
    if pitch == least as usize
        && all_tokens.len().min(all_labels.len()) >= (rows.lengths.len() - 1) * pitch + spilled
    {
        for lane in 0..rows.lengths.len() {
            let tokens = all_tokens[lane * pitch..][..spilled].as_chunks_mut::<M>().0;
            let labels = all_labels[lane * pitch..][..spilled].as_chunks_mut::<M>().0;
            for (place, (tokens, labels)) in tokens.iter_mut().zip(labels).enumerate() {
                (*tokens, *labels) = piece(place * lanes + lane);
            }
        }
        return;
    }
    for (lane, &length) in rows.lengths.iter().enumerate() {
        let count = (length.max(least).saturating_sub(tile.position) as usize).min(positions);
        let (tokens, last_tokens) = all_tokens[start..start + count].as_chunks_mut::<M>();
        let (labels, last_labels) = all_labels[start..start + count].as_chunks_mut::<M>();
        let mut number = lane;
        for (tokens, labels) in tokens.iter_mut().zip(labels) {
            (*tokens, *labels) = piece(number);
            number += lanes;
        }
        if !last_tokens.is_empty() {
            let (tokens, labels) = piece(number);
            copy_few(&tokens, last_tokens);
            copy_few(&labels, last_labels);
        }
        start += pitch;
    }
}

/// Fills a slice shorter than `M` in a few fixed moves, where `copy_from_slice` would call `memcpy`.
#[inline(always)]
fn copy_few<T: Copy, const M: usize>(from: &[T; M], to: &mut [T]) {
    #[inline(always)]
    fn both_ends<T: Copy, const N: usize>(from: &[T], to: &mut [T]) {
        let last = to.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..].copy_from_slice(&from[last..last + N]);
    }
    match to.len() % M {
        16.. => both_ends::<T, 16>(from, to),
        8.. => both_ends::<T, 8>(from, to),
        4.. => both_ends::<T, 4>(from, to),
        2.. => both_ends::<T, 2>(from, to),
        _ => to[0] = from[0],
    }
}

/// Pads the rows to `width`.
pub(super) fn pad<T: Element>(level: Level, rows: &mut Rows<T>, width: u32) {
    dispatch!(level, _ => {
        pad_with(rows.tokens, rows.lengths, rows.pitch, width as usize, rows.pad);
        pad_with(rows.labels, rows.lengths, rows.pitch, width as usize, T::IGNORED);
    })
}

#[inline(always)]
fn pad_with<T: Element>(ids: &mut [T], lengths: &[u32], pitch: usize, width: usize, pad: T) {
    const STEP: usize = 8;
    for (row, &length) in lengths.iter().enumerate() {
        let row = &mut ids[row * pitch..][..width];
        let Some(&last) = row.last_chunk::<STEP>().filter(|_| width <= SHORT as usize) else {
            row[length as usize..].fill(pad);
            continue;
        };
        // A choice for each position, in place of a loop whose length the processor cannot foresee.
        let padded = |mut piece: [T; STEP], start: usize| {
            for (id, place) in piece.iter_mut().zip(0..) {
                *id = core::hint::select_unpredictable(place < length as i8 - start as i8, *id, pad);
            }
            piece
        };
        for (number, piece) in row.as_chunks_mut().0.iter_mut().enumerate().take(SHORT as usize / STEP) {
            *piece = padded(*piece, number * STEP);
        }
        row[width - STEP..].copy_from_slice(&padded(last, width - STEP));
    }
}
