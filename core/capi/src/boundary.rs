//! Status codes, and the checks on what C passes in.

use seqmill_core::Error;

/// How a call ended.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum seqmill_status {
    /// Success.
    SEQMILL_OK = 0,
    /// The example has no more steps.
    SEQMILL_END = 1,
    /// A pointer is null or misaligned.
    SEQMILL_BAD_POINTER = 2,
    /// A buffer is too short.
    SEQMILL_SHORT_BUFFER = 3,
    /// A setting is outside its limits, or settings contradict each other.
    SEQMILL_BAD_SETTING = 4,
    /// The buffers' integer type cannot hold the task's tokens and labels.
    SEQMILL_NARROW_TYPE = 5,
    /// A token is not in the alphabet, or may not stand where it does.
    SEQMILL_BAD_TOKEN = 6,
    /// No example that was tried fell in the split.
    SEQMILL_EMPTY_SPLIT = 7,
    /// An object is all zeros, or the call that should have opened it failed.
    SEQMILL_NOT_OPEN = 8,
    /// A phone, class, sample or other id is out of range.
    SEQMILL_BAD_ID = 9,
    /// A weight is negative, infinite or NaN, or their sum is 0 or infinite.
    SEQMILL_BAD_WEIGHT = 10,
}
pub use seqmill_status::*;

pub type Result<T = ()> = core::result::Result<T, seqmill_status>;

impl From<Error> for seqmill_status {
    #[inline(always)]
    fn from(error: Error) -> Self {
        match error {
            Error::Capacity => SEQMILL_SHORT_BUFFER,
            Error::ElementTooSmall => SEQMILL_NARROW_TYPE,
            Error::UnknownToken { .. } => SEQMILL_BAD_TOKEN,
            Error::EmptySplit => SEQMILL_EMPTY_SPLIT,
            Error::UnknownPhone { .. } | Error::ClassOutOfRange { .. } | Error::IndexOutOfRange => {
                SEQMILL_BAD_ID
            }
            Error::InvalidWeight { .. } | Error::ZeroTotalWeight | Error::WeightOverflow => {
                SEQMILL_BAD_WEIGHT
            }
            _ => SEQMILL_BAD_SETTING,
        }
    }
}

#[inline(always)]
pub fn status(call: impl FnOnce() -> Result) -> seqmill_status {
    call().err().unwrap_or(SEQMILL_OK)
}

#[inline(always)]
pub unsafe fn one<'a, T>(pointer: *const T) -> Result<&'a T> {
    if pointer.is_aligned() { pointer.as_ref() } else { None }.ok_or(SEQMILL_BAD_POINTER)
}

#[inline(always)]
pub unsafe fn one_mut<'a, T>(pointer: *mut T) -> Result<&'a mut T> {
    if pointer.is_aligned() { pointer.as_mut() } else { None }.ok_or(SEQMILL_BAD_POINTER)
}

#[inline(always)]
pub unsafe fn many<'a, T>(pointer: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    one(pointer).map(|_| core::slice::from_raw_parts(pointer, count))
}

#[inline(always)]
pub unsafe fn many_mut<'a, T>(pointer: *mut T, count: usize) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    one(pointer).map(|_| core::slice::from_raw_parts_mut(pointer, count))
}

/// The caller's storage, as the place of a `T`. The compiler checks that it fits.
#[inline(always)]
pub fn place<T, Storage>(storage: *const Storage) -> *mut T {
    const { assert!(size_of::<T>() <= size_of::<Storage>() && align_of::<T>() <= align_of::<Storage>()) };
    storage.cast_mut().cast()
}
