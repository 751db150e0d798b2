//! Labels for the caller's tokens.

use core::mem::MaybeUninit;

use seqmill_core::automata::Element;

use crate::boundary::*;
use crate::task::{Hosted, Label, seqmill_code, seqmill_task};

/// Labels tokens one at a time.
#[repr(C)]
pub struct seqmill_labeller {
    code: Option<&'static seqmill_code>,
    storage: MaybeUninit<[u64; 6]>,
}

#[inline(always)]
unsafe fn label<T: Element>(
    task: *const seqmill_task,
    tokens: *const T,
    labels: *mut T,
    count: usize,
    own_loop: impl Fn(&Hosted) -> Label<T>,
) -> Result {
    let (task, mut storage) = (one(task)?, MaybeUninit::uninit());
    let (code, tokens, labels) = (task.code()?, many(tokens, count)?, many_mut(labels, count)?);
    if let Some(hosted) = code.hosted.first() {
        return own_loop(hosted)(task, tokens, labels);
    } else if !T::holds(0, (code.sizes)(task, 1).n_labels) {
        return Err(SEQMILL_NARROW_TYPE);
    }
    (code.start)(task, &mut storage);
    for (token, label) in tokens.iter().zip(labels) {
        *label = T::from_label((code.feed)(&mut storage, token.to_token()).ok_or(SEQMILL_BAD_TOKEN)?);
    }
    Ok(())
}

/// Writes the label of each of `count` tokens. It stops at the first one that is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_label_u8(
    task: *const seqmill_task,
    tokens: *const u8,
    labels: *mut u8,
    count: usize,
) -> seqmill_status {
    status(|| label(task, tokens, labels, count, |hosted| hosted.label_u8))
}

/// As `seqmill_label_u8`, for 16-bit buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_label_u16(
    task: *const seqmill_task,
    tokens: *const u16,
    labels: *mut u16,
    count: usize,
) -> seqmill_status {
    status(|| label(task, tokens, labels, count, |hosted| hosted.label_u16))
}

/// As `seqmill_label_u8`, for 32-bit buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_label_u32(
    task: *const seqmill_task,
    tokens: *const u32,
    labels: *mut u32,
    count: usize,
) -> seqmill_status {
    status(|| label(task, tokens, labels, count, |hosted| hosted.label_u32))
}

/// Puts a labeller in a task's start state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_labeller_open(
    labeller: *mut seqmill_labeller,
    task: *const seqmill_task,
) -> seqmill_status {
    status(|| {
        let labeller = one_mut(labeller)?;
        labeller.code = None;
        let code = one(task)?.code()?;
        (code.start)(&*task, &mut labeller.storage);
        labeller.code = Some(code);
        Ok(())
    })
}

/// Reads a token and gives its label. A token that is refused changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn seqmill_labeller_feed(
    labeller: *mut seqmill_labeller,
    token: u32,
    label: *mut u32,
) -> seqmill_status {
    status(|| {
        let (labeller, label) = (one_mut(labeller)?, one_mut(label)?);
        let code = labeller.code.ok_or(SEQMILL_NOT_OPEN)?;
        *label = (code.feed)(&mut labeller.storage, token).ok_or(SEQMILL_BAD_TOKEN)?;
        Ok(())
    })
}
