use rand_core::Rng;

use super::{checked_count, checked_total, is_weight};
use crate::Error;
use crate::random::word::{mix, threefry};
use crate::random::{Address, Purpose};

/// The mass of one slot, and so of an item of mean weight.
const FULL: u64 = 1 << 32;

/// Draws indices in proportion to their weights, in constant time: Walker's alias method, in integers.
///
/// Probabilities are exact to about 2^-32 of the mean one. An item of weight 0 is never drawn.
///
/// ```
/// use seqmill_core::sampling::WeightTable;
///
/// let (mut slots, mut draws) = ([0; 3], [0_u32; 100]);
/// let table = WeightTable::build(&[1.0, 0.0, 3.0], &mut slots, &mut [0; 3])?;
/// let (seed, epoch) = (7, 0);
/// table.fill(seed, epoch, 0, 1, &mut draws);
/// assert!(!draws.contains(&1) && draws[42] == table.at(seed, epoch, 42));
/// # Ok::<(), seqmill_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct WeightTable<'a> {
    /// In the low half, how much of the slot its own item has. In the high half, the item that has the rest.
    slots: &'a [u64],
}

impl<'a> WeightTable<'a> {
    /// Builds the table in linear time. `slots` and `scratch` are each as long as `weights`.
    pub fn build(weights: &[f64], slots: &'a mut [u64], scratch: &mut [u32]) -> Result<Self, Error> {
        let count = checked_count(weights.len())?;
        let slots = slots.get_mut(..weights.len()).ok_or(Error::Capacity)?;
        let items = scratch.get_mut(..weights.len()).ok_or(Error::Capacity)?;
        let total = total(weights)?;

        // Light items are listed from the front, heavy ones from the back.
        let (mut lights, mut heavies, mut carry) = (0, items.len(), FULL / 2);
        let all = f64::from(count) * FULL as f64;
        for ((item, weight), slot) in (0..).zip(weights).zip(&mut *slots) {
            // Passing on what is rounded off keeps the total right.
            let exact = weight / total * all;
            let whole = exact as i64;
            carry = carry % FULL + ((exact - whole as f64) * FULL as f64) as i64 as u64;
            *slot = whole as u64 + carry / FULL;
            let light = *slot < FULL;
            if let Some(place) = items.get_mut(if light { lights } else { heavies - 1 }) {
                *place = item;
            }
            (lights, heavies) = (lights + usize::from(light), heavies - usize::from(!light));
        }
        let (lights, heavies) = items.split_at_checked(lights).unwrap_or_default();
        pair_up(slots, lights, heavies);
        Ok(Self { slots })
    }

    /// A table from the [`slots`](Self::slots) of another, which may have been stored in flash.
    pub fn from_slots(slots: &'a [u64]) -> Result<Self, Error> {
        if checked_count(slots.len())? == 0 { Err(Error::ZeroTotalWeight) } else { Ok(Self { slots }) }
    }

    /// The table's storage: one slot for each item.
    pub const fn slots(&self) -> &'a [u64] {
        self.slots
    }

    /// Draws an index with two words of any generator, low word first.
    #[inline]
    pub fn draw(&self, rng: &mut (impl Rng + ?Sized)) -> u32 {
        self.pick(self.locate([rng.next_u32(), rng.next_u32()]))
    }

    /// Draw `index` of an epoch, as every interface draws it.
    #[inline]
    pub fn at(&self, seed: u64, epoch: u32, index: u64) -> u32 {
        self.pick(self.locate(addressed(seed, epoch, [index as u32, (index >> 32) as u32])))
    }

    /// Fills `out` with draws `start`, `start + step` and so on, several times faster than one by one.
    #[inline(always)]
    pub fn fill<T: From<u32>>(&self, seed: u64, epoch: u32, start: u64, step: u64, out: &mut [T]) {
        // Apart, the hashing becomes vector code with 32-bit lanes, and the last loop overlaps its cache misses.
        let (mut lows, mut highs, mut index) = ([0; 128], [0; 128], start);
        for block in out.chunks_mut(lows.len()) {
            let count = block.len().min(lows.len());
            let (lows, highs) = (&mut lows[..count], &mut highs[..count]);
            for (low, high) in lows.iter_mut().zip(&mut *highs) {
                (*low, *high, index) = (index as u32, (index >> 32) as u32, index.wrapping_add(step));
            }
            for (low, high) in lows.iter_mut().zip(&mut *highs) {
                [*low, *high] = addressed(seed, epoch, [*low, *high]);
            }
            for (low, high) in lows.iter_mut().zip(&mut *highs) {
                [*low, *high] = self.locate([*low, *high]);
            }
            for (item, (&low, &high)) in block.iter_mut().zip(lows.iter().zip(&*highs)) {
                *item = self.pick([low, high]).into();
            }
        }
    }

    /// The fraction of `number * slots / 2^64` is a point within a slot, and the whole part the slot.
    #[inline(always)]
    fn locate(&self, [low, high]: [u32; 2]) -> [u32; 2] {
        let slots = u64::from(self.slots.len() as u32);
        let product = u64::from(high) * slots + ((u64::from(low) * slots) >> 32);
        [product as u32, (product >> 32) as u32]
    }

    #[inline(always)]
    fn pick(&self, [point, own]: [u32; 2]) -> u32 {
        let slot = self.slots.get(own as usize).copied().unwrap_or(0);
        core::hint::select_unpredictable(point < slot as u32, own, (slot >> 32) as u32)
    }
}

/// The first two words of a draw's stream. Opening the stream itself is a call that cannot be inlined,
/// which would keep a loop over draws from becoming vector code.
#[inline(always)]
fn addressed(seed: u64, epoch: u32, [low, high]: [u32; 2]) -> [u32; 2] {
    let shared = Address { epoch, ..Address::new(Purpose::WeightedDraw, seed, 0) };
    let [_, _, seed_low, seed_high] = shared.counter();
    let [x, y, z, w] = threefry([low, high, seed_low, seed_high], shared.key());
    // `rand_xorshift` replaces a state of zeros.
    let stand_in = if x | y | z | w == 0 { 0x0BAD_5EED } else { 0 };
    let step = |oldest: u32, newest: u32| {
        let spread = oldest ^ (oldest << 11);
        newest ^ (newest >> 19) ^ spread ^ (spread >> 8)
    };
    let first = step(x | stand_in, w | stand_in);
    [mix(first), mix(step(y | stand_in, first))]
}

/// The checked sum of the weights. Summing them in blocks keeps its error small.
fn total(weights: &[f64]) -> Result<f64, Error> {
    let (mut total, mut valid) = (0.0, true);
    for block in weights.chunks(4096) {
        valid &= block.iter().fold(true, |valid, &weight| valid & is_weight(weight));
        total += block.iter().sum::<f64>();
    }
    if !valid {
        let index = weights.iter().take_while(|&&weight| is_weight(weight)).count() as u32;
        return Err(Error::InvalidWeight { index });
    }
    checked_total(total)
}

/// Turns the masses in `slots` into slots. The heavy items, by rising index, fill up the slots of the
/// light ones; one that has turned light itself is filled up by the next. Rounding loses less than
/// one unit an item, so there is always a heavy one.
fn pair_up(slots: &mut [u64], lights: &[u32], heavies: &[u32]) {
    let mut settle = |item: u32, slot: &dyn Fn(u64) -> u64| {
        slots.get_mut(item as usize).map_or(0, |mass| core::mem::replace(mass, slot(*mass)))
    };
    let (mut lights, mut heavies) = (lights.iter(), heavies.iter().rev().peekable());
    let mut owed = 0;
    while let Some(&heavy) = heavies.next() {
        let next = heavies.peek().map(|&&next| next);
        let mut rest = settle(heavy, &|mass| mass).saturating_sub(owed);
        // The last heavy item also makes up for what rounding has lost.
        while rest >= FULL || next.is_none() {
            let Some(&light) = lights.next() else { break };
            rest = rest.saturating_sub(FULL - settle(light, &|mass| u64::from(heavy) << 32 | mass));
        }
        owed = FULL.saturating_sub(rest);
        let alias = next.filter(|_| owed > 0).unwrap_or(heavy);
        settle(heavy, &|_| u64::from(alias) << 32 | rest.min(FULL - 1));
    }
}
