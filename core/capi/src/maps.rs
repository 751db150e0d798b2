//! Index maps.

use core::mem::MaybeUninit;

use seqmill_core::sampling::{IndexMap, MapBuilder};

use crate::boundary::*;
use crate::mask::SEQMILL_NONE;

/// Takes each sparse id to a compact id, or to none.
#[repr(C)]
pub struct seqmill_map {
    is_open: u32,
    storage: [MaybeUninit<u64>; 4],
}

impl seqmill_map {
    unsafe fn open(&mut self, build: impl FnOnce() -> Result<IndexMap<'static>>) -> Result {
        self.is_open = 0;
        place::<IndexMap, _>(&raw mut self.storage).write(build()?);
        self.is_open = 1;
        Ok(())
    }

    pub(crate) unsafe fn get(&self) -> Result<IndexMap<'static>> {
        if self.is_open == 1 { Ok(*place(&self.storage)) } else { Err(SEQMILL_NOT_OPEN) }
    }
}

/// A map from the compact id of each of `count` sparse ids, -1 being none. `storage` has room for
/// each compact id. The map borrows both arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_map_open(
    map: *mut seqmill_map,
    compact: *const i32,
    count: usize,
    storage: *mut i32,
    capacity: usize,
) -> seqmill_status {
    status(|| one_mut(map)?.open(|| Ok(IndexMap::new(many(compact, count)?, many_mut(storage, capacity)?)?)))
}

/// Keeps some sparse ids below `size`, numbers them in rising order, and joins the pairs of numbers
/// in `merges`; joining with `SEQMILL_NONE` drops one. The map borrows `storage`, which has room for
/// `size + keep_count` ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_map_build(
    map: *mut seqmill_map,
    size: u32,
    keep: *const u32,
    keep_count: usize,
    merges: *const u32,
    pair_count: usize,
    storage: *mut i32,
    capacity: usize,
) -> seqmill_status {
    status(|| {
        one_mut(map)?.open(|| {
            let keep = many(keep, keep_count)?.iter().copied();
            let mut builder = MapBuilder::new(size, keep, many_mut(storage, capacity)?)?;
            let number = |number| (number != SEQMILL_NONE).then_some(number);
            for &[first, second] in many(merges.cast::<[u32; 2]>(), pair_count)? {
                builder.merge(number(first), number(second))?;
            }
            Ok(builder.finish()?)
        })
    })
}

/// Gives the compact id of a sparse one, or `SEQMILL_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_map_to_compact(
    map: *const seqmill_map,
    sparse: u32,
    compact: *mut u32,
) -> seqmill_status {
    status(|| {
        *one_mut(compact)? = one(map)?.get()?.to_compact(sparse)?.unwrap_or(SEQMILL_NONE);
        Ok(())
    })
}

/// Gives the smallest sparse id with this compact id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_map_to_sparse(
    map: *const seqmill_map,
    compact: u32,
    sparse: *mut u32,
) -> seqmill_status {
    status(|| {
        *one_mut(sparse)? = one(map)?.get()?.to_sparse(compact)?;
        Ok(())
    })
}
