//! Sorting with no path to a panic, which the standard sorts have.

/// Heapsort: in place, and not stable.
pub(crate) fn sort<T: Copy + Ord>(mut items: &mut [T]) {
    for root in (0..items.len() / 2).rev() {
        sift_down(items, root);
    }
    while let Some((last, heap)) = items.split_last_mut() {
        if let Some(largest) = heap.first_mut() {
            core::mem::swap(largest, last);
        }
        sift_down(heap, 0);
        items = heap;
    }
}

fn sift_down<T: Copy + Ord>(heap: &mut [T], mut parent: usize) {
    loop {
        let left = parent.saturating_mul(2).saturating_add(1);
        let child = left + usize::from(heap.get(left.saturating_add(1)) > heap.get(left));
        match heap.get_disjoint_mut([parent, child]) {
            Ok([above, below]) if *above < *below => core::mem::swap(above, below),
            _ => return,
        }
        parent = child;
    }
}

/// A stable radix sort in linear time. `spare` is at least as long as `items`.
pub(crate) fn sort_by_key(items: &mut [u32], spare: &mut [u32], key: &dyn Fn(u32) -> u64) {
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
