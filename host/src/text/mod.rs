//! Splitting, base64 and the cleaner.
