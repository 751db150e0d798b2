//! Sorting with no path to a panic, which the standard sorts have.

use core::hint::select_unpredictable;

/// Up to this many items, insertion beats a heap.
const FEW: usize = 16;

/// Sorts in place, and is not stable.
pub(crate) fn sort<T: Copy>(items: &mut [T], key: impl Fn(&T) -> u32 + Copy) {
    if items.len() > FEW {
        return heapsort(items, key);
    }
    // Insertion with no branch on the keys, which a processor could not foresee.
    for count in 2..items.len() + 1 {
        let Some([sorted @ .., last]) = items.get_mut(..count) else { return };
        *last = sorted.iter_mut().fold(*last, |carried, item| {
            let (earlier, stays) = (key(&carried) < key(item), *item);
            *item = select_unpredictable(earlier, carried, stays);
            select_unpredictable(earlier, stays, carried)
        });
    }
}

fn heapsort<T>(mut items: &mut [T], key: impl Fn(&T) -> u32 + Copy) {
    for root in (0..items.len() / 2).rev() {
        sift_down(items, root, key);
    }
    while let Some((last, heap)) = items.split_last_mut() {
        if let Some(largest) = heap.first_mut() {
            core::mem::swap(largest, last);
        }
        sift_down(heap, 0, key);
        items = heap;
    }
}

fn sift_down<T>(heap: &mut [T], mut parent: usize, key: impl Fn(&T) -> u32 + Copy) {
    loop {
        let left = parent.saturating_mul(2).saturating_add(1);
        let child = left + usize::from(heap.get(left.saturating_add(1)).map(key) > heap.get(left).map(key));
        match heap.get_disjoint_mut([parent, child]) {
            Ok([above, below]) if key(above) < key(below) => core::mem::swap(above, below),
            _ => return,
        }
        parent = child;
    }
}

/// A stable radix sort in linear time. `spare` is at least as long as `items`.
pub(crate) fn radix_sort(items: &mut [u32], spare: &mut [u32], key: &dyn Fn(u32) -> u64) {
    let first = items.first().map_or(0, |&item| key(item));
    let differing = items.iter().fold(0, |bits, &item| bits | (key(item) ^ first));
    for shift in (0..8).map(|byte| 8 * byte).filter(|shift| (differing >> shift) as u8 != 0) {
        let digit = |item| usize::from((key(item) >> shift) as u8);
        let mut starts = [0_u32; 256];
        for &item in &*items {
            starts[digit(item)] += 1;
        }
        starts.iter_mut().fold(0, |sum, count| sum + core::mem::replace(count, sum));
        for &item in &*items {
            let start = &mut starts[digit(item)];
            if let Some(place) = spare.get_mut(*start as usize) {
                *place = item;
            }
            *start += 1;
        }
        items.iter_mut().zip(&*spare).for_each(|(item, sorted)| *item = *sorted);
    }
}
