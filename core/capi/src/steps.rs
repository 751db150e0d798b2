//! Examples of any task: a token at a time, or into buffers.

use core::iter;
use core::mem::MaybeUninit;

use seqmill_core::automata::{Element, Lengths, Split, Step};
use seqmill_core::firmware::Checksum;
use seqmill_core::random::Purpose;

use crate::boundary::*;
use crate::source::seqmill_source;
use crate::task::{Fill, seqmill_code, seqmill_task};

/// The label that a loss should skip. A buffer holds it as the largest value of its type.
pub const SEQMILL_IGNORED: u32 = 0xFFFF_FFFF;
/// The checksum of nothing.
pub const SEQMILL_CHECKSUM_NEW: u32 = 1;

/// The room for the steps of any task, which grows with the width of a pointer.
#[repr(C)]
pub struct seqmill_steps_room {
    words: [u64; 12],
    pointers: [usize; 4],
}

/// One example, generated a token at a time.
#[repr(C)]
pub struct seqmill_steps {
    code: Option<&'static seqmill_code>,
    storage: MaybeUninit<seqmill_steps_room>,
}

impl seqmill_steps {
    /// Returns the example's nominal length.
    #[inline(always)]
    unsafe fn open(
        &mut self,
        task: *const seqmill_task,
        source: *const seqmill_source,
        min: u32,
        max: u32,
        redraw: u32,
    ) -> Result<u32> {
        self.code = None;
        let (task, source, lengths) = (one(task)?, one(source)?, Lengths::between(min, max)?);
        let code = task.code()?;
        let length =
            if min == max { max } else { lengths.draw(&mut source.open(Purpose::Length, max, redraw)) };
        (code.open)(task, &mut self.storage, source.open(Purpose::Tokens, max, redraw), length, max);
        self.code = Some(code);
        Ok(length)
    }

    fn rest(&mut self) -> impl Iterator<Item = Step> {
        iter::from_fn(|| unsafe { (self.code?.next)(&mut self.storage) })
    }
}

/// Begins an example, whose length is uniform from `min_length` to `max_length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_steps_open(
    steps: *mut seqmill_steps,
    task: *const seqmill_task,
    source: *const seqmill_source,
    min_length: u32,
    max_length: u32,
) -> seqmill_status {
    status(|| one_mut(steps)?.open(task, source, min_length, max_length, 0).map(drop))
}

/// Begins an example of the split that has the buckets from `first` up to `end`, out of 100. Train
/// is 0 to 80, validation 80 to 90 and test 90 to 100. It needs the default stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_steps_open_in(
    steps: *mut seqmill_steps,
    task: *const seqmill_task,
    source: *const seqmill_source,
    min_length: u32,
    max_length: u32,
    first: u32,
    end: u32,
) -> seqmill_status {
    status(|| {
        let steps = one_mut(steps)?;
        steps.code = None;
        let split = Split::new(first, end)?;
        if one(source)?.next.is_some() {
            return Err(SEQMILL_BAD_SETTING);
        }
        for redraw in 0..Split::ATTEMPTS {
            steps.open(task, source, min_length, max_length, redraw)?;
            if split.contains(steps.rest().map(|step| step.token)) {
                return steps.open(task, source, min_length, max_length, redraw).map(drop);
            }
        }
        steps.code = None;
        Err(SEQMILL_EMPTY_SPLIT)
    })
}

/// Gives the next token and its label, or returns `SEQMILL_END`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_steps_next(
    steps: *mut seqmill_steps,
    token: *mut u32,
    label: *mut u32,
) -> seqmill_status {
    status(|| {
        let (steps, token, label) = (one_mut(steps)?, one_mut(token)?, one_mut(label)?);
        let step = (steps.code.ok_or(SEQMILL_NOT_OPEN)?.next)(&mut steps.storage).ok_or(SEQMILL_END)?;
        (*token, *label) = (step.token, step.label);
        Ok(())
    })
}

/// Takes all steps of an example and adds them to `*checksum`, as `seqmill checksum` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_steps_checksum(
    steps: *mut seqmill_steps,
    checksum: *mut u32,
) -> seqmill_status {
    status(|| {
        let (steps, checksum) = (one_mut(steps)?, one_mut(checksum)?);
        steps.code.ok_or(SEQMILL_NOT_OPEN)?;
        *checksum = Checksum(*checksum).with_example(steps.rest()).0;
        Ok(())
    })
}

/// Adds one word to a checksum.
#[unsafe(no_mangle)]
pub extern "C" fn seqmill_checksum_word(checksum: u32, word: u32) -> u32 {
    Checksum(checksum).with_word(word).0
}

/// Fills two buffers with the task's own loop if it has one for them, and otherwise step by step.
#[inline(always)]
unsafe fn generate<T: Element>(
    task: *const seqmill_task,
    source: *const seqmill_source,
    (min, max): (u32, u32),
    tokens: *mut T,
    labels: *mut T,
    capacity: usize,
    written: *mut usize,
    own_loop: impl Fn(&seqmill_code) -> Option<Fill<T>>,
) -> seqmill_status {
    status(|| {
        let (tokens, labels, written) =
            (many_mut(tokens, capacity)?, many_mut(labels, capacity)?, one_mut(written)?);
        let mut steps = seqmill_steps { code: None, storage: MaybeUninit::uninit() };
        let length = steps.open(task, source, min, max, 0)?;
        let code = steps.code.ok_or(SEQMILL_NOT_OPEN)?;
        if let Some(fill) = own_loop(code) {
            return fill(&mut steps.storage, tokens, labels, written);
        }
        let sizes = (code.sizes)(&*task, length);
        if !T::holds(sizes.n_tokens, sizes.n_labels) {
            return Err(SEQMILL_NARROW_TYPE);
        } else if capacity < sizes.row_length as usize {
            return Err(SEQMILL_SHORT_BUFFER);
        }
        for (step, (token, label)) in steps.rest().zip(tokens.iter_mut().zip(labels)) {
            (*token, *label) = (T::from_token(step.token), T::from_label(step.label));
        }
        *written = sizes.row_length as usize;
        Ok(())
    })
}

/// Writes one example to two buffers of `capacity` bytes, and its length to `*length`. On a chip this
/// is the fastest way, and for a table faster still if both buffers are aligned to 4 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_generate_u8(
    task: *const seqmill_task,
    source: *const seqmill_source,
    min_length: u32,
    max_length: u32,
    tokens: *mut u8,
    labels: *mut u8,
    capacity: usize,
    length: *mut usize,
) -> seqmill_status {
    generate(task, source, (min_length, max_length), tokens, labels, capacity, length, |code| Some(code.fill))
}

/// As `seqmill_generate_u8`, for 16-bit buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_generate_u16(
    task: *const seqmill_task,
    source: *const seqmill_source,
    min_length: u32,
    max_length: u32,
    tokens: *mut u16,
    labels: *mut u16,
    capacity: usize,
    length: *mut usize,
) -> seqmill_status {
    generate(task, source, (min_length, max_length), tokens, labels, capacity, length, |code| {
        Some(code.hosted.first()?.fill_u16)
    })
}

/// As `seqmill_generate_u8`, for 32-bit buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_generate_u32(
    task: *const seqmill_task,
    source: *const seqmill_source,
    min_length: u32,
    max_length: u32,
    tokens: *mut u32,
    labels: *mut u32,
    capacity: usize,
    length: *mut usize,
) -> seqmill_status {
    generate(task, source, (min_length, max_length), tokens, labels, capacity, length, |code| {
        Some(code.hosted.first()?.fill_u32)
    })
}
