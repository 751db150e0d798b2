use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{self, GeneralPurposeConfig};

use crate::{Error, Result};

const CONFIG: GeneralPurposeConfig = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static ENGINE: LazyLock<engine::Simd> = LazyLock::new(|| engine::Simd::standard(CONFIG));
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
static ENGINE: LazyLock<engine::GeneralPurpose> =
    LazyLock::new(|| engine::GeneralPurpose::new(&base64::alphabet::STANDARD, CONFIG));

/// Whether `byte` is in the standard base64 alphabet, or is `=`.
pub const fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Appends the bytes that `text` encodes to `bytes`, which an error leaves as it was.
///
/// The alphabet is the standard one, padding is required and whitespace is refused. Unused bits
/// before the padding may have any value.
pub fn decode_base64(text: &[u8], bytes: &mut Vec<u8>) -> Result<()> {
    let before = bytes.len();
    ENGINE.decode_vec(text, bytes).map_err(|_| {
        bytes.truncate(before);
        Error::invalid(first_fault(text))
    })
}

/// The library's own report depends on which end of the text its engine looks at first.
fn first_fault(text: &[u8]) -> String {
    if let Some(offset) = text.iter().position(|&byte| !is_base64(byte)) {
        return format!("'{}' at offset {offset} is not base64", text[offset].escape_ascii());
    }
    match text.iter().position(|&byte| byte == b'=') {
        Some(offset) if text.len().is_multiple_of(4) => {
            format!("base64 padding at offset {offset} is out of place")
        }
        _ => format!("base64 has {} characters, which is not a multiple of 4", text.len()),
    }
}
