//! Where random words come from.

use core::convert::Infallible;
use core::ffi::c_void;

use seqmill_core::rand_core::{Rng, TryRng, utils};
use seqmill_core::random::{Address, Purpose, Stream};

/// Names one example, mask or draw of the default stream, or else brings your own generator.
#[repr(C)]
pub struct seqmill_source {
    /// The seed, as on the host.
    pub seed: u64,
    /// The number of the example or draw.
    pub index: u64,
    /// The pass over the data; normally 0.
    pub epoch: u32,
    /// Null for the default stream. Otherwise it gives 32 random bits a call, and the fields above
    /// are unused. It must not be linear: a model could learn raw xorshift in place of the task.
    pub next: Option<unsafe extern "C" fn(context: *mut c_void) -> u32>,
    /// What `next` is called with.
    pub context: *mut c_void,
}

impl seqmill_source {
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(crate) fn open(&self, purpose: Purpose, length: u32, redraw: u32) -> Generator {
        let Self { seed, index, epoch, .. } = *self;
        match self.next {
            Some(next) => Generator::Own(next, self.context),
            None => Generator::Default(Address { purpose, seed, index, length, epoch, redraw }.stream()),
        }
    }
}

pub enum Generator {
    Default(Stream),
    Own(unsafe extern "C" fn(*mut c_void) -> u32, *mut c_void),
}

impl TryRng for Generator {
    type Error = Infallible;

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(match self {
            Self::Default(stream) => stream.next_u32(),
            Self::Own(next, context) => unsafe { next(*context) },
        })
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_u64_via_u32(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
    }
}
