use std::io;

use crate::Result;

/// A seed from the operating system, for a run that was given none.
///
/// It has 53 bits, so that it survives programs that read JSON numbers as floats.
pub fn random_seed() -> Result<u64> {
    Ok(getrandom::u64().map_err(|cause| io::Error::other(format!("no random seed: {cause}")))? >> 11)
}
