//! Sample sets, their views, and draws from them.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use seqmill_core::random::Purpose;
use seqmill_core::sampling::*;

use crate::boundary::*;
use crate::maps::seqmill_map;
use crate::source::{Generator, seqmill_source};

/// Samples, indexed by class and group.
#[repr(C)]
pub struct seqmill_set {
    is_open: u32,
    storage: [MaybeUninit<u64>; 10],
}

/// A walk over a set that gives each sample a dense class id.
#[repr(C)]
pub struct seqmill_view {
    /// The set.
    pub set: *mut seqmill_set,
    /// How many shapes regroup it, or 0 to keep its classes.
    pub shapes: u32,
    /// The cells of the shapes, by rising shape.
    pub pairs: *const ShapePair,
    /// Their number.
    pub pair_count: usize,
    /// What selects and merges the classes or shapes, or null.
    pub map: *const seqmill_map,
    /// Whether replicas take part.
    pub replicas: bool,
}

/// The samples of each class that has any, which `seqmill_view_class_lists` lists.
#[repr(C)]
pub struct seqmill_class_lists {
    /// Their indices, class after class.
    pub members: *const u32,
    /// Their number.
    pub member_count: usize,
    /// Where each class ends in `members`.
    pub ends: *const u32,
    /// The number of classes.
    pub class_count: usize,
}

unsafe fn opened(set: *mut seqmill_set) -> Result<&'static mut SampleSet<'static>> {
    let set = one_mut(set)?;
    if set.is_open == 1 { Ok(&mut *place(&raw mut set.storage)) } else { Err(SEQMILL_NOT_OPEN) }
}

unsafe fn viewed(view: *const seqmill_view) -> Result<View<'static>> {
    let view = one(view)?;
    let shapes = ShapeTable::new(view.shapes, many(view.pairs, view.pair_count)?)?;
    let map = if view.map.is_null() { None } else { Some(one(view.map)?.get()?) };
    Ok(opened(view.set)?.view((view.shapes > 0).then_some(shapes), map, view.replicas)?)
}

/// A set of the first `raw` of `capacity` samples, the rest being room for replicas. `index` has
/// `2 * capacity` words. The set borrows both arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_set_open(
    set: *mut seqmill_set,
    classes: u32,
    samples: *mut Sample,
    raw: usize,
    capacity: usize,
    index: *mut u32,
) -> seqmill_status {
    status(|| {
        let set = one_mut(set)?;
        set.is_open = 0;
        let (samples, index) = (many_mut(samples, capacity)?, many_mut(index, capacity.saturating_mul(2))?);
        place::<SampleSet, _>(&raw mut set.storage)
            .write(SampleSet::with_room(classes, raw, samples, index)?);
        set.is_open = 1;
        Ok(())
    })
}

/// Tops up each cell of `n` samples to `2 * max(13, n)` with replicas. `*count` becomes the number of
/// samples that this makes, also if there is no room for them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_set_replicate(set: *mut seqmill_set, count: *mut u64) -> seqmill_status {
    status(|| {
        let set = opened(set)?;
        *one_mut(count)? = set.replicated_len();
        Ok(set.replicate()?)
    })
}

/// Changes the weight of one sample.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_set_weight(
    set: *mut seqmill_set,
    index: u32,
    weight: f64,
) -> seqmill_status {
    status(|| Ok(opened(set)?.set_weight(index, weight)?))
}

/// Calls `visit` for each visit of a view, or only for the first of each sample. It must not use the set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_view_visit(
    view: *const seqmill_view,
    first_only: bool,
    visit: Option<unsafe extern "C" fn(context: *mut c_void, visit: *const Visit)>,
    context: *mut c_void,
) -> seqmill_status {
    status(|| {
        let (view, visit) = (viewed(view)?, visit.ok_or(SEQMILL_BAD_POINTER)?);
        let call = |step: Visit| visit(context, &step);
        if first_only {
            view.members().for_each(call)
        } else {
            view.visits().for_each(call)
        }
        Ok(())
    })
}

/// Scales the members' weights to a sum of 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_view_normalize(view: *const seqmill_view) -> seqmill_status {
    status(|| Ok(viewed(view)?.normalize().map(drop)?))
}

/// Gives the members equal weights that add up to 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_view_uniform(view: *const seqmill_view) -> seqmill_status {
    status(|| {
        viewed(view)?.uniform();
        Ok(())
    })
}

/// Gives the members weights that balance the classes. `scratch` has two words for each sample.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_view_balance(
    view: *const seqmill_view,
    balance: *const Balance,
    scratch: *mut u32,
    capacity: usize,
) -> seqmill_status {
    status(|| Ok(viewed(view)?.balance(*one(balance)?, many_mut(scratch, capacity)?)?))
}

/// Lists the members of each class. The lists borrow `storage`, which has two words for each sample.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_view_class_lists(
    view: *const seqmill_view,
    storage: *mut u32,
    capacity: usize,
    lists: *mut seqmill_class_lists,
) -> seqmill_status {
    status(|| {
        let ClassLists { members, ends } = viewed(view)?.class_lists(many_mut(storage, capacity)?)?;
        *one_mut(lists)? = seqmill_class_lists {
            members: members.as_ptr(),
            member_count: members.len(),
            ends: ends.as_ptr(),
            class_count: ends.len(),
        };
        Ok(())
    })
}

/// Draws a batch of `classes * per_class` indices, class after class.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_class_batch(
    settings: *const ClassBatches,
    lists: *const seqmill_class_lists,
    source: *const seqmill_source,
    batch: *mut u32,
    capacity: usize,
) -> seqmill_status {
    status(|| {
        let lists = one(lists)?;
        let lists = ClassLists {
            members: many(lists.members, lists.member_count)?,
            ends: many(lists.ends, lists.class_count)?,
        };
        let mut generator = one(source)?.open(Purpose::ClassBatch, 0, 0);
        Ok(one(settings)?.draw(lists, &mut generator, many_mut(batch, capacity)?)?)
    })
}

/// Builds the slots for drawing by weight. All three arrays have `count` items.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_weights_build(
    weights: *const f64,
    count: usize,
    slots: *mut u64,
    scratch: *mut u32,
) -> seqmill_status {
    status(|| {
        WeightTable::build(many(weights, count)?, many_mut(slots, count)?, many_mut(scratch, count)?)?;
        Ok(())
    })
}

/// Draws an index in proportion to its weight. The slots may be in flash.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_weights_draw(
    slots: *const u64,
    count: usize,
    source: *const seqmill_source,
    index: *mut u32,
) -> seqmill_status {
    status(|| {
        let (table, index) = (WeightTable::from_slots(many(slots, count)?)?, one_mut(index)?);
        *index = table.draw(&mut one(source)?.open(Purpose::WeightedDraw, 0, 0));
        Ok(())
    })
}

/// Makes `draws` draws, from `source->index` on. With the default stream this is faster than one by
/// one, and takes 1 KiB of stack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_weights_fill(
    slots: *const u64,
    count: usize,
    source: *const seqmill_source,
    indices: *mut u32,
    draws: usize,
) -> seqmill_status {
    status(|| {
        let (table, indices) = (WeightTable::from_slots(many(slots, count)?)?, many_mut(indices, draws)?);
        match *one(source)? {
            seqmill_source { seed, index, epoch, next: None, .. } => {
                table.fill(seed, epoch, index, 1, indices)
            }
            seqmill_source { next: Some(next), context, .. } => {
                indices.fill_with(|| table.draw(&mut Generator::Own(next, context)));
            }
        }
        Ok(())
    })
}
